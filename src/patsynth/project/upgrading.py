"""Bringing a project's files to this version. Each step can be repeated after a kill."""

from collections.abc import Iterator
from pathlib import Path

from patsynth import project
from patsynth.project.decisions.recording import recording
from patsynth.project.migrations import PARAMS_FORMAT, migrate_params
from patsynth.project.params import Params, editing, load_params
from patsynth.project.pipeline import calls
from patsynth.project.tools import git
from patsynth.project.yaml_files import load_yaml, save_yaml
from patsynth_core.errors import InputError
from patsynth_core.files import write_text
from patsynth_gen.settings import GeneratorSettings


def pending_changes(params: Params) -> list[str]:
    """What an upgrade would do, and what it will cost. Empty if the project is current."""
    if params.format == PARAMS_FORMAT:
        return []
    return [
        f"{project.PARAMS} goes from format {params.format} to {PARAMS_FORMAT}. Your settings and "
        "comments stay.",
        f"{project.PIPELINE} gets this version's stages. Stages of your own stay.",
        f"Your labels go into the log in {project.DECISIONS}, and DVC stops tracking "
        f"{project.INPUT}, so that no checkout can take either back.",
        "The next run trains the classifiers again.",
        *_new_requests(params),
    ]


def upgrade_project() -> list[str]:
    """Returns what was changed."""
    if changes := pending_changes(load_params()):
        _upgrade_pipeline()
        _upgrade_gitignore()
        changes += _start_log()
        # The format goes last, so that an upgrade which is killed is done again.
        with editing(project.PARAMS) as content:
            migrate_params(content)
    return changes


def _start_log() -> list[str]:
    try:
        with recording() as recorder:
            lines = recorder.lines
    except InputError as error:
        lines = [f"Warning: the labels will be logged once the files can be read. {error}"]
    if (pointer := project.INPUT.with_suffix(".dvc")).exists():
        # DVC deletes a folder that it once placed and no longer tracks, unless it has changed.
        if project.INPUT.is_dir():
            write_text(project.INPUT / ".keep", "")
        git(Path(), "rm", "--quiet", "--force", "--cached", "--ignore-unmatch", str(pointer))
        pointer.unlink()
    return lines


def _new_requests(params: Params) -> Iterator[str]:
    data = params.data
    if not data.documents or (data.validation and data.test and len(data.documents) == 1):
        return
    for name in params.grid.generators:
        if isinstance(entry := params.generators[name], GeneratorSettings) and entry.examples:
            yield (
                f"The prompts of {name} now show other examples, so the next run sends most of its "
                "requests again. `patsynth preview` estimates the tokens and the cost."
            )


def _upgrade_pipeline() -> None:
    theirs, pipeline = load_yaml(project.PIPELINE), load_yaml(project.TEMPLATE / project.PIPELINE)
    for name in [name for name, call, _ in calls(theirs) if call.stage]:
        del theirs["stages"][name]
    for position, (name, stage) in enumerate(pipeline["stages"].items()):
        # A stage of the user's keeps its name, since their commands may use it.
        theirs["stages"].insert(
            position, f"patsynth_{name}" if name in theirs["stages"] else name, stage
        )
    save_yaml(project.PIPELINE, theirs)


def _upgrade_gitignore() -> None:
    path = project.GITIGNORE
    theirs = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    ours = (project.TEMPLATE / "gitignore").read_text(encoding="utf-8")
    # The last line that matches wins, so the user's own go after ours, which begin by ignoring all.
    if not theirs.startswith(ours):
        write_text(path, f"{ours}\n{theirs}")
