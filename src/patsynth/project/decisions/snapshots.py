"""What a run reads: the log as it stood when the run began."""

import os
import shutil
from contextlib import chdir
from pathlib import Path

from patsynth import project
from patsynth.project.decisions import copies, log
from patsynth.project.decisions.history import History
from patsynth.project.decisions.reading import Vocabulary
from patsynth.project.decisions.recording import recording
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy


def take_snapshot() -> None:
    if original := original_project():
        _fetch(original)
    with recording() as recorder:
        recorder.write()
        copies.copy(project.LOG, project.SNAPSHOT)
    for line in recorder.lines:
        note(line)


def snapshot_history() -> History:
    return History(log.read_log(project.SNAPSHOT))


def snapshot_vocabulary(taxonomy: Taxonomy) -> Vocabulary:
    """For files that are not logged, and may still use a label's former name."""
    return Vocabulary(taxonomy, snapshot_history().labels)


def original_project() -> Path | None:
    """The project's own folder, if this is the copy in which DVC runs a queued experiment."""
    root = Path(os.environ.get("DVC_ROOT", ".")).resolve()
    return root if Path.cwd().resolve().is_relative_to(root / ".dvc" / "tmp") else None


def _fetch(original: Path) -> None:
    """Neither git nor DVC brings the user's files along, since neither tracks them."""
    here = Path.cwd()
    with chdir(original), recording() as recorder:
        recorder.write()
        for folder in filter(Path.exists, (project.INPUT, project.DECISIONS)):
            shutil.copytree(folder, here / folder, dirs_exist_ok=True)
