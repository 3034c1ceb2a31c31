"""A model together with the project whose decisions, columns and aliases go with it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from patsynth.decisions.access import current_decisions
from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.patents.table import PatentTable
from patsynth.project import Project, paths
from patsynth.project.params import Params, read_settings
from patsynth.results.relabelled import in_todays_labels, is_model_of
from patsynth_core.errors import PatsynthError
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import RowStream, stream_rows
from patsynth_train.model import Model
from patsynth_train.saving import load_model


@dataclass(frozen=True)
class Sorter:
    """What sorts a file. `taxonomy` also has the labels that people gave since the model's run.

    `params` are None outside a project. `decisions` are empty if the model has other labels.
    """

    project: Project
    params: Params | None
    folder: Path
    model: Model
    taxonomy: Taxonomy
    decisions: Decisions

    @property
    def has_decisions(self) -> bool:
        return bool(self.decisions.history.entries)

    def open_rows(
        self, source: str, columns: Mapping[str, str] | None = None, sheet: str | None = None
    ) -> RowStream:
        """Open a file. The project's names for columns apply where it has such a column."""
        named = dict(columns or {})
        for field, header in self.params.data.read.columns.items() if self.params else ():
            with suppress(PatsynthError):
                trial = {field: header, **named}
                stream_rows(source, read_settings(columns=trial, sheet=sheet))
                named = trial
        return stream_rows(source, read_settings(columns=named, sheet=sheet))


def open_sorter(project: Project, folder: Path, *, embeds_twice: bool = False) -> Sorter:
    """Load the model in `folder`. It goes with its own project, or else with the one given."""
    own = Project.of_model(folder)
    if own and not (project.exists and own.folder.samefile(project.folder)):
        project = own
    if (folder / paths.RELEASE_RECORD).is_file():
        folder = folder / paths.RELEASED_MODEL
    memo = Memo(Path(":memory:")) if embeds_twice else None
    model = load_model(folder, project.open_memo() if project.memo_path.exists() else memo)
    params, decisions = _settings_and_decisions(project)
    labels = decisions.history.labels
    if not is_model_of(labels, model):
        nothing = Decisions(PatentTable(), History())
        return Sorter(project, params, folder, model, model.taxonomy, nothing)
    model, whole = in_todays_labels(model, labels), labels.taxonomy()
    shown = whole.with_ancestors([*model.labels, *decisions.taxonomy.ids])
    return Sorter(project, params, folder, model, Taxonomy(whole[x] for x in shown), decisions)


def _settings_and_decisions(project: Project) -> tuple[Params | None, Decisions]:
    params = None
    try:
        params = project.params if project.exists else None
        if params and not params.data.is_demo:
            return params, current_decisions(project)
    except PatsynthError as error:
        if (history := History.of(project / paths.LOG)).decisions:
            note(
                f"Warning: this sorting knows the log, but not the files in {paths.INPUT}. {error}"
            )
        return params, Decisions(PatentTable(), history)
    return params, Decisions(PatentTable(), History())
