"""The chain of hashes: the tagged release.dvc pins release.json, which pins every other file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from patsynth.project import Project
from patsynth.project.tools import git
from patsynth.release import layout
from patsynth_core.errors import InputError
from patsynth_core.files import file_digest, replacing
from patsynth_experiment.arms import verdict_line

HEAD = "HEAD"
# No part starts with a dot or names a drive, so a path cannot lead out of the release.
InnerPath = Annotated[str, Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]


class Record(BaseModel):
    """release.json. `metrics` are the project's, and `files` has the SHA-256 of each."""

    format: int = layout.RELEASE_FORMAT
    version: str
    patsynth: str
    synthetic: bool
    rows: int
    dropped: dict[str, int]
    metrics: dict[str, object]
    released_model: dict[str, float] | None = None
    files: dict[InnerPath, str]


class Summary(BaseModel):
    """The `meta` of release.dvc: what git alone knows of a release.

    `verdict` and `gain` are about written text, and `uses` has each use's verdict.
    """

    format: int = layout.RELEASE_FORMAT
    version: str | None = None
    verdict: str
    gain: float | None
    micro_f1: float | None
    macro_f1: float | None = None
    rows: int
    record_sha256: str
    uses: dict[str, str] = {}

    @property
    def verdicts(self) -> str:
        return verdict_line(self.verdict, self.uses)


class Pointer(NamedTuple):
    """release.dvc. `listing` is where a remote keeps DVC's list of the release's files."""

    summary: Summary
    listing: str
    remote: str | None


def hashes(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def write_pointer(project: Project, summary: Summary) -> None:
    """`dvc add` fills in the rest, and keeps `meta`."""
    outs = [{"path": layout.FOLDER.name, "hash": "md5"}]
    with replacing(project / layout.POINTER) as draft:
        YAML().dump({"outs": outs, "meta": summary.model_dump()}, draft)


def head_has_release(repository: Path) -> bool:
    has_commits = git(repository, "rev-list", "--max-count=1", "--all")
    return bool(has_commits and git(repository, "ls-tree", HEAD, "--", layout.POINTER.name))


def read_pointer(repository: Path, version: str, commit: str) -> Pointer:
    text = git(repository, "cat-file", "blob", f"{commit}:./{layout.POINTER}")
    with _explaining(layout.POINTER, version):
        pointer = YAML(typ="safe").load(text)
        if pointer["meta"]["format"] > layout.RELEASE_FORMAT:
            raise InputError(f"{version} was released by a newer patsynth: upgrade patsynth.")
        out = pointer["outs"][0]
        listing = f"files/md5/{out['md5'][:2]}/{out['md5'][2:]}"
        return Pointer(Summary.model_validate(pointer["meta"]), listing, out.get("remote"))


def read_record(folder: Path, version: str) -> Record:
    with _explaining(layout.RECORD, version):
        return Record.model_validate_json((folder / layout.RECORD).read_bytes())


@contextmanager
def _explaining(file: Path, version: str) -> Iterator[None]:
    try:
        yield
    except (YAMLError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The {file} of {version} is not as `patsynth release` writes it. Choose another "
            "version, or ask its publisher to release again."
        ) from error
