"""The user's files in data/input, and a copy of every version from which they can be put back."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from patsynth.project import Project, paths
from patsynth_core.errors import InputError
from patsynth_core.files import file_digest, replacing, write_text

# A commit of format 1 has DVC track data/input. Restoring it from there deletes this file.
WITNESS = paths.INPUT / ".logged"
HIDDEN = (".", "~$")


def digest_of(path: Path) -> str:
    """The SHA-256 of a file, or of all that a folder holds."""
    if path.is_file():
        return file_digest(path)
    parts = (f"{each.name} {digest_of(each)}" for each in _inside(path))
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()


def _inside(folder: Path) -> list[Path]:
    found = sorted(folder.glob("*"))
    return [each for each in found if each.exists() and not each.name.startswith(HIDDEN)]


def input_digests(project: Project) -> dict[str, str]:
    """The digest of each file in data/input, by its name in params.yaml."""
    files = _inside(project / paths.INPUT)
    return {(paths.INPUT / path.name).as_posix(): digest_of(path) for path in files}


def kept_version(project: Project, name: str, digest: str) -> Path:
    """Where the version of a file with this digest is kept."""
    return project / paths.COPIES / digest[:20] / Path(name).name


def copy(source: Path, target: Path, digest: str | None = None) -> None:
    """Copy a file or folder atomically. With `digest`, refuse one that has another."""
    with replacing(target) as draft:
        if source.is_dir():
            shutil.copytree(source, draft, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(source, draft)
        if digest and digest_of(draft) != digest:
            raise InputError(f"{source} changed while it was being read. Try again.")


def keep_version(project: Project, name: str, digest: str, source: Path | None = None) -> None:
    if not (target := kept_version(project, name, digest)).exists():
        copy(source or project / name, target, digest)


def put_back(project: Project, kept: Mapping[str, str], *, log_replaced: bool) -> Iterator[str]:
    """Restore the files that a checkout, a cleaning or an archive took or replaced, and say so.

    `kept` has each file's latest digest. If the log was replaced too, a file that is some other
    kept version came with it, and was not edited.
    """
    folder_replaced = not (project / WITNESS).exists()
    named = [Path(each) for each in project.params.files]
    for name, digest in kept.items():
        path, latest = project / name, kept_version(project, name, digest)
        if not latest.exists():
            continue
        if not path.exists():
            if folder_replaced or log_replaced or any(x.is_relative_to(name) for x in named):
                copy(latest, path)
                yield f"{name} was missing, and was put back."
        elif (folder_replaced or log_replaced) and (found := digest_of(path)) != digest:
            other = kept_version(project, name, found)
            if folder_replaced or other.exists():
                keep_version(project, name, found)
                copy(latest, path)
                yield (
                    f"{name} had been replaced, and your latest version was put back. The other "
                    f"is {other}."
                )


def leave_witness(project: Project) -> None:
    if not (path := project / WITNESS).exists():
        write_text(path, f"The labels in these files are logged in {paths.DECISIONS}.\n")


def place_for(project: Project, source: Path, digest: str | None = None) -> str:
    """Where in data/input a file goes: to a free name, or to one that has this digest already."""
    inputs = (project / paths.INPUT).resolve()
    if digest and source.resolve().is_relative_to(inputs):
        return (paths.INPUT / source.resolve().relative_to(inputs)).as_posix()
    original = source.absolute()
    stem = re.sub(r"[^\w.-]+", "_", original.stem).lstrip("._") or "input"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{original.suffix}" for number in count(1))
    name = next(x for x in names if not (inputs / x).exists() or digest_of(inputs / x) == digest)
    return (paths.INPUT / name).as_posix()
