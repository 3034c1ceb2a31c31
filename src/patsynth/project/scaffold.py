"""Making a project: a git and DVC repository whose first commit holds no patent text."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from patsynth.project import Project, paths
from patsynth.project.tools import first_commit, git
from patsynth_core.errors import InputError

PLOT_TEMPLATES = {
    ".dvc/plots/.gitignore": "plots/gitignore",
    ".dvc/plots/curves.json": "plots/curves.json",
    ".dvc/plots/intervals.json": "plots/intervals.json",
}
TEMPLATE_FILES = {
    "params.yaml": "params.yaml",
    "dvc.yaml": "dvc.yaml",
    # A queued experiment gets only the files that git tracks, and warns of each output without it.
    "dvc.lock": "dvc-lock",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".dvcignore": "dvcignore",
    ".dvc/config": "dvc-config",
    ".dvc/.gitignore": "dvc-gitignore",
    **PLOT_TEMPLATES,
}
# DVC replaces what it finds in the place of an output, so none of these may be the user's.
OWN_NAMES = (".git", ".dvc", "data", "results", "models", "report", "metrics.json", *TEMPLATE_FILES)


def check_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder for the project.")
    if taken := [name for name in OWN_NAMES if (folder / name).exists()]:
        raise InputError(
            f"{folder} already has {', '.join(taken[:3])}, which a new project would overwrite. "
            "Name another folder."
        )


@contextmanager
def new_project(folder: Path) -> Iterator[Path]:
    """Yield a draft with the template's files. It is committed and moved in only on success."""
    is_new = not folder.exists()
    # Not a temporary folder: on Windows, its files would stay closed to colleagues.
    draft = folder.absolute() / f".patsynth-{os.getpid()}"
    (draft / ".dvc/plots").mkdir(parents=True, exist_ok=True)
    try:
        for target, source in TEMPLATE_FILES.items():
            shutil.copyfile(paths.TEMPLATE / source, draft / target)
        yield draft
        first_commit(draft, TEMPLATE_FILES, "Start a patsynth project")
        for entry in draft.iterdir():
            entry.rename(folder / entry.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def check_experiment_has_prompts(project: Project) -> None:
    """A queued experiment runs in a copy of what git tracks, and would miss other templates."""
    if project.original is project:
        return
    untracked = ("ls-files", "-z", "--others", f"{paths.PROMPTS}/*.j2")
    for name in git(project.original.folder, *untracked).split("\0"):
        if not (project / name).exists():
            raise InputError(
                f"This experiment cannot see {name}, which git does not track yet. Run "
                f"`git add {paths.PROMPTS}`, and queue it again."
            )
