"""Running git and DVC."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from patsynth.project import paths
from patsynth_core.errors import PatsynthError

DVC = (sys.executable, "-P", "-m", "dvc")
STAND_IN_IDENTITY = {"user.name": "patsynth", "user.email": "patsynth@localhost"}


def stage_environment() -> dict[str, str]:
    """Stages call the bare `patsynth`, which must be this one even if it is not on PATH."""
    folders = [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).absolute().parent)]
    ours = [folder for folder in folders if shutil.which("patsynth", path=folder)]
    path = os.pathsep.join([*ours, os.environ.get("PATH", os.defpath)])
    return {"PATH": path, "DVC_NO_ANALYTICS": "1", paths.RUN_PRINTS_SUMMARY: "1"}


def dvc(folder: Path, *arguments: str) -> str:
    return _run("dvc", [*DVC, *arguments], folder)


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    if not shutil.which("git"):
        raise PatsynthError("This command needs the program git, which was not found: install it.")
    return _run("git", ["git", *arguments], folder, stdin)


def first_commit(folder: Path, names: Iterable[str], message: str) -> None:
    """Make a repository with these files. Like the next two, it needs no git program."""
    from dulwich.repo import Repo

    Repo.init(folder, default_branch=b"main").close()
    ensure_identity(folder)
    with Repo(folder) as repo:
        repo.get_worktree().stage(list(names))
        repo.get_worktree().commit(f"{message}\n".encode(), sign=False)


def ensure_identity(folder: Path) -> None:
    """Commits, tags and `dvc exp run` need one, so a missing one is set for this repository."""
    from dulwich.repo import Repo

    with Repo.discover(folder) as repo:
        own, known = repo.get_config(), repo.get_config_stack()
        for key, value in STAND_IN_IDENTITY.items():
            section, name = key.split(".")
            with suppress(KeyError):
                if known.get(section, name):
                    continue
            own.set(section, name, value)
            own.write_to_path()


def delete_tracked(path: Path) -> None:
    """Delete a file, also from git's index."""
    from dulwich.repo import Repo

    path.unlink()
    with Repo.discover(path.parent.resolve()) as repo:
        repo.get_worktree().stage([path.resolve().relative_to(repo.path)])


def without_credentials(text: str) -> str:
    """For a message that quotes a URL."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _run(tool: str, command: list[str], folder: Path, stdin: str = "") -> str:
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | stage_environment(),
        input=stdin.encode(),
        capture_output=True,
        check=False,
    )
    if result.returncode:
        said = without_credentials(result.stderr.decode(errors="replace").strip())
        raise PatsynthError(f"{tool} failed in {folder.absolute()}: {said}")
    return result.stdout.decode(errors="replace").strip()
