"""Downloading a release. DVC trusts what a remote sends, so every file is checked here."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dvc.api import DVCFileSystem
from dvc.fs import RemoteMissingDepsError
from dvc.repo import Repo
from dvc_data.index.index import DataIndexDirError
from dvc_objects.errors import ObjectFormatError

from patsynth.project.tools import without_credentials
from patsynth.release import layout
from patsynth.release.record import read_pointer, read_record, sha256
from patsynth.release.source import opened
from patsynth.release.tags import Registry
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.files import replacing
from patsynth_core.progress import progress

PUSH = "run `dvc push --all-tags` in the project"


def pull_release(repo: str, wanted: str | None, out: Path) -> str:
    """Returns the version. `out` appears whole or not at all."""
    target = out.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir()) or target == Path.cwd()):
        raise InputError(f"--out {out} is in use. Name a new folder.")
    with opened(repo) as folder:
        registry = Registry(folder)
        version = registry.find(wanted)
        commit = registry.versions[version].commit
        summary, listing = read_pointer(folder, version, commit)
        with (
            closing(Download(folder, version, commit, listing)) as download,
            replacing(target) as draft,
        ):
            download.fetch(layout.RECORD.name, summary.record_sha256, draft)
            files = read_record(draft, version).files
            with progress(f"Pulling {version}", len(files)) as advance:
                for name, expected in files.items():
                    download.fetch(name, expected, draft)
                    advance(1)
    return version


class Download:
    """Reads from today's default remote: it may have been added or moved since the release."""

    def __init__(self, repository: Path, version: str, commit: str, listing: str) -> None:
        self._version, self._url = version, ""
        # While this object is there, `dvc push` takes the whole release to be there.
        self._listing = listing
        with self._explaining(layout.FOLDER.name), Repo(str(repository)) as repo:
            name = repo.config["core"].get("remote")
            remote = repo.config["remote"].get(name)
            self._url = remote["url"] if remote else ""
            config = {"core": {"remote": name}, "remote": {name: remote}} if remote else None
            self._files = DVCFileSystem(str(repository), rev=commit, config=config)

    def close(self) -> None:
        self._files.close()

    def fetch(self, name: str, expected: str, folder: Path) -> None:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            path.open("wb") as copy,
            self._explaining(name),
            self._files.open(f"/{layout.FOLDER}/{name}", "rb") as stored,
        ):
            shutil.copyfileobj(stored, copy)
        if sha256(path) != expected:
            raise PatsynthError(self._damaged(name))

    @property
    def _place(self) -> str:
        return f"the remote {without_credentials(self._url)}" if self._url else "DVC's cache"

    @contextmanager
    def _explaining(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each kind of storage has errors of its own.
            # The release's list of files is read first, and a failure there comes wrapped.
            cause = error.__cause__ if isinstance(error, DataIndexDirError) else None
            raise PatsynthError(self._explanation(name, cause or error)) from error

    def _explanation(self, name: str, cause: BaseException) -> str:
        if isinstance(cause, RemoteMissingDepsError):
            return (
                f"DVC needs a plugin for {self._place}: install patsynth[s3] for S3, or else "
                f"dvc-{cause.protocol}."
            )
        if isinstance(cause, ObjectFormatError):
            return self._damaged("The list of files")
        # An S3 server may keep a checksum of its own, which its client compares before we do.
        if "checksum" in str(cause).lower():
            return self._damaged(name)
        if isinstance(cause, FileNotFoundError):
            return self._missing(name)
        return (
            f"{self._version} cannot be read from {self._place} "
            f"({without_credentials(str(cause)) or type(cause).__name__}). Check the connection "
            "and your keys."
        )

    def _missing(self, name: str) -> str:
        if not self._url:
            return (
                f"The repository names no remote to get {self._version} from. Its publisher can "
                f"set one with `dvc remote add --default`, commit .dvc/config and {PUSH}."
            )
        if "://" not in self._url and not Path(self._url).is_dir():
            return (
                f"The remote {self._url} is no folder on this machine. Mount it, or ask the "
                f"publisher to name it by an absolute path and {PUSH}."
            )
        return (
            f"{name} of {self._version} is missing from {self._place}. Its publisher can delete "
            f"{self._listing} there, if it exists, and {PUSH}."
        )

    def _damaged(self, name: str) -> str:
        return (
            f"{name} of {self._version} is damaged: what came from {self._place} is not what was "
            f"released. Its publisher can delete that object and {self._listing}, and {PUSH}."
        )
