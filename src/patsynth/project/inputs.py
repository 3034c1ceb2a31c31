"""The user's files: reading them together, and keeping a copy in the project."""

import re
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from patsynth import project
from patsynth.project.tools import dvc
from patsynth_core.errors import InputError
from patsynth_core.files import replacing, write_text
from patsynth_readers import Inputs, is_hub_name, read_inputs
from patsynth_readers.settings import DataSettings


def read_data(data: DataSettings) -> Inputs:
    return read_inputs(
        documents=data.documents,
        labels=data.labels,
        validation=data.validation,
        test=data.test,
        unlabelled=data.unlabelled,
        settings=data.read,
        english_only=not data.multilingual,
    )


def understood(inputs: Inputs) -> list[str]:
    labelled, pool = sum(map(len, inputs.labelled)), len(inputs.unlabelled)
    return [
        *(line for file in inputs.files for line in file.lines()),
        f"To learn from: {labelled:,} labelled and {pool:,} unlabelled patents, and "
        f"{len(inputs.taxonomy):,} labels.",
        *(f"Warning: {warning}" for warning in inputs.warnings),
    ]


def copy_in(source: str, root: Path) -> str:
    """Copy a file or folder to the project's inputs. Returns how params.yaml names it."""
    if is_hub_name(source):
        return source
    original = Path(source).absolute()
    stem = _stem_of_copy(original)
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{original.suffix}" for number in count(1))
    copy = next(
        project.INPUT / name for name in names if not (root / project.INPUT / name).exists()
    )
    with replacing(root / copy) as draft:
        if original.is_dir():
            shutil.copytree(original, draft, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(original, draft)
    return copy.as_posix()


def read_with(data: DataSettings, role: str, source: str, without: str | None = None) -> Inputs:
    kept = [each for each in getattr(data, role) if each != without]
    return read_data(data.model_copy(update={role: [*kept, source]}))


def read_with_labelled(data: DataSettings, known: Inputs, source: str) -> tuple[Inputs, str | None]:
    """The inputs with `source`, and the earlier copy of it that they leave out, if any.

    A copy is left out only if every labelled patent stays labelled without it.
    """
    original = Path(source)
    name = rf"{re.escape(_stem_of_copy(original))}(-\d+)?{re.escape(original.suffix)}"
    for copy in reversed(data.documents):
        if re.fullmatch(name, Path(copy).name):
            with suppress(InputError):
                corrected = read_with(data, "documents", source, without=copy)
                if _labelled_texts(known) <= _labelled_texts(corrected):
                    return corrected, copy
    return read_with(data, "documents", source), None


def _labelled_texts(inputs: Inputs) -> set[str]:
    return {document.text for file in inputs.labelled for document in file}


def _stem_of_copy(original: Path) -> str:
    return re.sub(r"[^\w.-]+", "_", original.stem).lstrip("._") or "input"


def track_inputs(root: Path) -> None:
    """Put the inputs under DVC, marked so that `dvc push` never sends them anywhere."""
    pointer = root / project.INPUT.with_suffix(".dvc")
    if not pointer.exists():
        write_text(pointer, f"outs:\n- path: {project.INPUT.name}\n  hash: md5\n  push: false\n")
    dvc(root, "add", "--quiet", project.INPUT.as_posix())
