"""The user's files: reading them together, and keeping a copy in the project."""

from pathlib import Path

from patsynth.project.decisions import copies
from patsynth.project.decisions.assembling import assemble
from patsynth.project.decisions.recording import current_history
from patsynth.project.params import load_params
from patsynth_core.errors import InputError
from patsynth_readers import Inputs, is_hub_name, read_inputs
from patsynth_readers.settings import DataSettings


def read_files(data: DataSettings, memo: Path | None = None) -> Inputs:
    """What the files say by themselves, before there is a project."""
    return read_inputs(
        documents=data.documents,
        labels=data.labels,
        validation=data.validation,
        test=data.test,
        unlabelled=data.unlabelled,
        settings=data.read,
        english_only=not data.multilingual,
        memo=memo,
    )


def read_data(data: DataSettings) -> Inputs:
    """The patents of the project in this folder, with the decisions that stand."""
    return assemble(data, current_history(data))


def understood(inputs: Inputs) -> list[str]:
    labelled, pool = sum(map(len, inputs.labelled)), len(inputs.unlabelled)
    return [
        *(line for file in inputs.files for line in file.lines()),
        f"To learn from: {labelled:,} labelled and {pool:,} unlabelled patents, and "
        f"{len(inputs.taxonomy):,} labels.",
        *(f"Warning: {warning}" for warning in inputs.warnings),
    ]


def outlook() -> list[str]:
    """What the next run will learn from, or what will stop it."""
    try:
        return understood(read_data(load_params().data))
    except InputError as error:
        return [f"Warning: {error}"]


def copy_in(source: str, root: Path) -> str:
    """Copy a file or folder to the project's inputs. Returns how params.yaml names it."""
    if is_hub_name(source):
        return source
    path = copies.place_for(Path(source), root=root)
    copies.copy(Path(source), root / path)
    return path
