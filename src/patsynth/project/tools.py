"""Running git and DVC."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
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
        raise PatsynthError("A project is a git repository, but git was not found: install it.")
    return _run("git", ["git", *arguments], folder, stdin)


def ensure_identity(folder: Path) -> None:
    """Commits, tags and `dvc exp run` need one, so a missing one is set for this repository."""
    for key, value in STAND_IN_IDENTITY.items():
        if not git(folder, "config", "--default=", "--get", key):
            git(folder, "config", key, value)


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
