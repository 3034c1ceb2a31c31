"""Bringing a project's files to this version. Each step can be repeated after a kill."""

from collections.abc import Callable, Iterator

from patsynth.project import Project, paths
from patsynth.project.migration.params import PARAMS_FORMAT, migrate_params
from patsynth.project.params import Params, editing
from patsynth.project.pipeline import calls
from patsynth.project.scaffold import PLOT_TEMPLATES, TEMPLATE_FILES
from patsynth.project.tools import delete_tracked
from patsynth.project.yaml_files import load_yaml, save_yaml
from patsynth_core.errors import InputError
from patsynth_core.files import write_text
from patsynth_gen.settings import GeneratorSettings


def pending_changes(project: Project) -> list[str]:
    """What an upgrade would do, and what it will cost. Empty if the project is current."""
    params = project.params
    if params.format == PARAMS_FORMAT:
        return []
    changes = [
        f"{paths.PARAMS} goes from format {params.format} to {PARAMS_FORMAT}. Your settings and "
        "comments stay.",
        f"{paths.PIPELINE} gets this version's stages and plots. Stages of your own stay.",
        "The next run trains the classifiers again.",
    ]
    if params.format == 1:
        changes.append(
            f"Your labels go into the log in {paths.DECISIONS}, and DVC stops tracking "
            f"{paths.INPUT}, so that no checkout can take either back."
        )
        changes += _new_requests(params)
    return changes


def upgrade_project(project: Project, log_labels: Callable[[], list[str]]) -> list[str]:
    """Upgrade the project, and return what was changed. `log_labels` brings its log up to date."""
    if not (changes := pending_changes(project)):
        return []
    _upgrade_pipeline(project)
    if project.params.format == 1:
        _prepend_template(project, ".gitignore")
    _prepend_template(project, ".gitattributes")
    try:
        changes += log_labels()
    except InputError as error:
        changes.append(f"Warning: the labels will be logged once the files can be read. {error}")
    _untrack_inputs(project)
    # The format goes last, so that an upgrade which is killed is done again.
    with editing(project / paths.PARAMS) as content:
        migrate_params(content)
    return changes


def _untrack_inputs(project: Project) -> None:
    pointer = paths.INPUT.with_suffix(".dvc")
    if (project / pointer).exists():
        # DVC deletes a folder that it once placed and no longer tracks, unless it has changed.
        if (project / paths.INPUT).is_dir():
            write_text(project / paths.INPUT / ".keep", "")
        delete_tracked(project / pointer)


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


def _upgrade_pipeline(project: Project) -> None:
    theirs, pipeline = (
        load_yaml(project / paths.PIPELINE),
        load_yaml(paths.TEMPLATE / paths.PIPELINE),
    )
    for name in [name for name, call, _ in calls(theirs) if call.stage]:
        del theirs["stages"][name]
    for position, (name, stage) in enumerate(pipeline["stages"].items()):
        # A stage of the user's keeps its name, since their commands may use it.
        theirs["stages"].insert(
            position, f"patsynth_{name}" if name in theirs["stages"] else name, stage
        )
    named = {name for plot in pipeline["plots"] for name in plot}
    own = [x for x in theirs.get("plots") or () if isinstance(x, str) or named.isdisjoint(x)]
    theirs["plots"] = [*pipeline["plots"], *own]
    for target, source in PLOT_TEMPLATES.items():
        write_text(project / target, (paths.TEMPLATE / source).read_text(encoding="utf-8"))
    save_yaml(project / paths.PIPELINE, theirs)


def _prepend_template(project: Project, name: str) -> None:
    path = project / name
    theirs = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    ours = (paths.TEMPLATE / TEMPLATE_FILES[name]).read_text(encoding="utf-8")
    # The last line that matches wins, so the user's own go after ours.
    if not theirs.startswith(ours):
        write_text(path, f"{ours}\n{theirs}")
