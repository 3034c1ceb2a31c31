"""What a run reads: the log as it stood when the run began."""

import hashlib
import shutil

from ruamel.yaml import YAML

from patsynth.decisions.access import recording
from patsynth.decisions.current import Decisions
from patsynth.decisions.demo import demo_decisions
from patsynth.decisions.history import History
from patsynth.decisions.project_files import build_table
from patsynth.decisions.vocabulary import Vocabulary
from patsynth.project import Project, input_files, paths
from patsynth.project.tools import git
from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy


def take_snapshot(project: Project) -> None:
    if (original := project.original) is not project:
        # Neither git nor DVC brings the user's files to a queued experiment.
        with recording(original) as recorder:
            recorder.write()
            for folder in (paths.INPUT, paths.DECISIONS):
                if (original / folder).exists():
                    shutil.copytree(original / folder, project / folder, dirs_exist_ok=True)
    with recording(project) as recorder:
        recorder.write()
        input_files.copy(project / paths.LOG, project / paths.SNAPSHOT)
    for line in recorder.lines:
        note(line)


def snapshot_history(project: Project) -> History:
    return History.of(project / paths.SNAPSHOT)


def snapshot_decisions(project: Project) -> Decisions:
    if project.params.data.is_demo:
        return demo_decisions(project)
    history = snapshot_history(project)
    return Decisions(build_table(project, history), history)


def snapshot_vocabulary(project: Project, taxonomy: Taxonomy) -> Vocabulary:
    """The labels by which to read a file that is not logged, and may use former names."""
    return Vocabulary(taxonomy, snapshot_history(project).labels)


def history_at(project: Project, revision: str) -> History:
    """The log as a commit's run read it. The log only grows, and dvc.lock has its size then."""
    pattern = f"refs/exps/*/*/{revision}"
    experiments = git(project.folder, "for-each-ref", "--format=%(objectname)", pattern)
    commit = experiments.partition("\n")[0] or revision
    lock = git(project.folder, "show", "--end-of-options", f"{commit}:./dvc.lock")
    stages = YAML(typ="safe").load(lock)["stages"].values()
    outs = {out["path"]: out for stage in stages for out in stage.get("outs", ())}
    snapshot = outs.get(paths.SNAPSHOT.as_posix(), {"size": 0, "md5": None})
    with (project / paths.LOG).open("rb") as file:
        start = file.read(snapshot["size"])
    if hashlib.md5(start, usedforsecurity=False).hexdigest() != snapshot["md5"]:
        raise InputError(
            f"{revision} did not read this log. Check it out, with `dvc checkout`, and see "
            f"{paths.READ / 'documents.jsonl'} for the patents that it was trained on."
        )
    return History.of(project / paths.LOG, snapshot["size"])
