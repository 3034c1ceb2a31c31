"""The repository that releases are read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from patsynth.project.tools import git, without_credentials
from patsynth_core.errors import InputError, PatsynthError


@contextmanager
def opened(repo: str) -> Iterator[Path]:
    """A project's own folder, with its cache and local settings, or else a temporary clone."""
    if Path(repo, ".dvc").is_dir():
        yield Path(repo).resolve()
        return
    with TemporaryDirectory(prefix="patsynth-") as name:
        try:
            git(Path(), "clone", "--quiet", "--", repo, name)
        except PatsynthError as error:
            cause = str(error).partition(": ")[2].partition("\n")[0] or error
            raise InputError(
                f"{without_credentials(repo)} is no project's folder, and git cannot clone it "
                f"({cause}). Check the path or URL, the connection and your access."
            ) from error
        _check_out_a_branch(Path(name))
        yield Path(name)


def _check_out_a_branch(clone: Path) -> None:
    """A bare repository's default branch may be one that nobody pushed, such as master."""
    if not (clone / ".dvc").is_dir():
        latest = ("for-each-ref", "--count=1", "--sort=-creatordate", "--format=%(objectname)")
        if found := git(clone, *latest, "refs/remotes") or git(clone, *latest, "refs/tags"):
            git(clone, "checkout", "--quiet", found)
