"""Opening a project's decisions, to read them or to add to them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from patsynth.decisions import storage
from patsynth.decisions.current import Decisions
from patsynth.decisions.demo import demo_decisions
from patsynth.decisions.file_changes import FileChanges
from patsynth.decisions.import_rules import ImportOptions
from patsynth.decisions.log import login_name
from patsynth.decisions.recorder import Recorder
from patsynth.patents.table import PatentTable
from patsynth.project import Project, input_files
from patsynth_core.progress import note


@contextmanager
def recording(
    project: Project,
    by: str | None = None,
    table: PatentTable | None = None,
    *,
    random: bool = False,
) -> Iterator[Recorder]:
    """Yield the log, up to date and locked. Nothing is logged unless the block succeeds."""
    project.params  # noqa: B018  It says that this is no project, before a folder is made.
    with storage.locked(project) as restored:
        lines = [*restored, *storage.reconcile_files(project)]
        recorder = Recorder(project, table)
        lines += input_files.put_back(project, recorder.history.kept, log_replaced=bool(restored))
        for line in lines:
            note(line)
        FileChanges(recorder, ImportOptions(by=by or login_name(), random=random)).catch_up()
        yield recorder
        recorder.write()


def log_file_changes(project: Project, *, random: bool = False) -> list[str]:
    """Bring the log up to date with the project's files, and return what to tell.

    With `random`, the patents of files that are new to it are a random sample.
    """
    with recording(project, random=random) as recorder:
        return recorder.lines


def current_decisions(project: Project) -> Decisions:
    """The project's decisions, once the edits that were made by hand are logged and told of."""
    if project.params.data.is_demo:
        return demo_decisions(project)
    if os.access(project.folder, os.W_OK):
        with recording(project) as recorder:
            pass
    else:
        recorder = Recorder(project)
        FileChanges(recorder, ImportOptions(by=login_name())).catch_up()
    for line in recorder.lines:
        note(line)
    return recorder.decisions
