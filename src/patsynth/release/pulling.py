"""Downloading a release. DVC trusts what a remote sends, so every file is checked here."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from dvc.api import DVCFileSystem

from patsynth.project.tools import git, without_credentials
from patsynth.release import layout
from patsynth.release.record import HEAD, head_has_release, read_pointer, read_record
from patsynth.release.remote import Remote, find_remote
from patsynth.release.source import opened
from patsynth.release.tags import VERSION, Registry, version_name
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.files import file_digest, replacing
from patsynth_core.progress import progress

PUSH = "run `dvc push --all-tags` in the project"


def pull_release(repo: str, wanted: str | None, out: Path) -> str:
    """Returns the version. `out` appears whole or not at all."""
    target = out.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir()) or target == Path.cwd()):
        raise InputError(f"--out {out} is in use. Name a new folder.")
    with opened(repo) as folder:
        name, commit = _choose(folder, wanted)
        summary, listing, remote_name = read_pointer(folder, name, commit)
        version, remote = summary.version or name, find_remote(folder, repo, remote_name)
        with (
            closing(Download(folder, remote, version, commit, listing)) as download,
            replacing(target) as draft,
        ):
            download.fetch(layout.RECORD.name, summary.record_sha256, draft)
            record = read_record(draft, version)
            if name == HEAD and wanted:
                _check_is_wanted(record.version, wanted)
            with progress(f"Pulling {record.version}", len(record.files)) as advance:
                for file, expected in record.files.items():
                    download.fetch(file, expected, draft)
                    advance(1)
    return record.version


def _choose(folder: Path, wanted: str | None) -> tuple[str, str]:
    """A version and its commit. A repository without tags offers the release at its head."""
    registry = Registry(folder)
    if not registry.versions and head_has_release(folder):
        return HEAD, git(folder, "rev-parse", HEAD)
    version = registry.find(wanted)
    return version, registry.versions[version].commit


def _check_is_wanted(version: str, wanted: str) -> None:
    if not VERSION.fullmatch(wanted) or version_name(wanted) != version:
        raise InputError(
            f"There is no release {wanted!r}: the repository has no tags, and its head holds "
            f"{version}. Its publisher can share the tags with `git push --follow-tags`."
        )


class Download:
    """Reads from today's remote: it may have been added or moved since the release."""

    def __init__(
        self, repository: Path, remote: Remote | None, version: str, commit: str, listing: str
    ) -> None:
        self._version, self._url = version, remote.url if remote else ""
        # While this object is there, `dvc push` takes the whole release to be there.
        self._listing = listing
        chosen: dict[str, Any] = {}
        if remote:
            chosen = {"remote": remote.name, "remote_config": {"url": remote.url}}
        self._files = DVCFileSystem(str(repository), rev=commit, **chosen)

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
        if file_digest(path) != expected:
            raise PatsynthError(self._damaged(name))

    @property
    def _place(self) -> str:
        return f"the remote {without_credentials(self._url)}" if self._url else "DVC's cache"

    @contextmanager
    def _explaining(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each kind of storage has errors of its own.
            raise PatsynthError(self._explanation(name, list(_causes(error)))) from error

    def _explanation(self, name: str, causes: list[BaseException]) -> str:
        said = " ".join(map(str, causes)).lower()
        if "missing dependencies" in said:
            return (
                f"DVC needs a plugin for {self._place}: install patsynth[s3] for S3, or else "
                f"dvc-{self._url.partition(':')[0]}."
            )
        if any(isinstance(each, JSONDecodeError | UnicodeDecodeError) for each in causes):
            return self._damaged("The list of files")
        # An S3 server may keep a checksum of its own, which its client compares before we do.
        if "checksum" in said:
            return self._damaged(name)
        if any(isinstance(each, FileNotFoundError) for each in causes):
            return self._missing(name)
        # The release's list of files is read first, and a failure there comes wrapped.
        cause = causes[:2][-1]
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
                f"publisher to {PUSH} and, if the folder lies in the repository, to commit it."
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


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
