"""A copy of every version of the user's files, from which data/input can be put back."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from patsynth import project
from patsynth_core.errors import InputError
from patsynth_core.files import file_digest, replacing, write_text

# An older commit has DVC track data/input. Restoring it from there deletes this file.
WITNESS = project.INPUT / ".logged"
HIDDEN = (".", "~$")


def digest_of(path: Path) -> str:
    if path.is_file():
        return file_digest(path)
    parts = (f"{each.name} {digest_of(each)}" for each in _inside(path))
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()


def _inside(folder: Path) -> list[Path]:
    found = sorted(folder.glob("*"))
    return [each for each in found if each.exists() and not each.name.startswith(HIDDEN)]


def input_digests() -> dict[str, str]:
    return {path.as_posix(): digest_of(path) for path in _inside(project.INPUT)}


def copy_of(path: str, digest: str) -> Path:
    return project.COPIES / digest[:20] / Path(path).name


def copy(source: Path, target: Path, digest: str | None = None) -> None:
    with replacing(target) as draft:
        if source.is_dir():
            shutil.copytree(source, draft, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(source, draft)
        if digest and digest_of(draft) != digest:
            raise InputError(f"{source} changed while it was being read. Try again.")


def keep(path: str, digest: str, source: Path | None = None) -> None:
    if not copy_of(path, digest).exists():
        copy(source or Path(path), copy_of(path, digest), digest)


def put_back(kept: Mapping[str, str], named: list[str]) -> Iterator[str]:
    """Undo what a checkout did to data/input, and bring back a lost file that is still named."""
    was_restored = not WITNESS.exists()
    for name, digest in kept.items():
        path = Path(name)
        if not copy_of(name, digest).exists():
            continue
        if not path.exists():
            if was_restored or any(Path(each).is_relative_to(path) for each in named):
                copy(copy_of(name, digest), path)
                yield f"{name} was missing, and was put back."
        elif was_restored and (found := digest_of(path)) != digest:
            keep(name, found)
            copy(copy_of(name, digest), path)
            yield (
                f"{name} had been replaced along with its folder, and your latest version was put "
                f"back. The other is {copy_of(name, found)}."
            )


def leave_witness() -> None:
    if not WITNESS.exists():
        write_text(WITNESS, f"The labels in these files are logged in {project.DECISIONS}.\n")


def place_for(source: Path, digest: str | None = None, root: Path = Path()) -> str:
    """Where in data/input a file goes: to a free name, or to one that has this digest already."""
    inputs = (root / project.INPUT).resolve()
    if digest and source.resolve().is_relative_to(inputs):
        return (project.INPUT / source.resolve().relative_to(inputs)).as_posix()
    original = source.absolute()
    stem = re.sub(r"[^\w.-]+", "_", original.stem).lstrip("._") or "input"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{original.suffix}" for number in count(1))
    name = next(x for x in names if not (inputs / x).exists() or digest_of(inputs / x) == digest)
    return (project.INPUT / name).as_posix()
