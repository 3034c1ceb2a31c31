"""Inside a project, `predict` has its memo, its decisions and the columns named for it."""

from collections.abc import Mapping
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path

from patsynth import project
from patsynth.project.decisions.following import following, knows, project_of
from patsynth.project.decisions.history import History
from patsynth.project.decisions.log import Mention, read_log
from patsynth.project.decisions.recording import current_history
from patsynth.project.params import load_params, read_settings
from patsynth.release import layout
from patsynth_core.errors import PatsynthError
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import RowStream, stream_rows
from patsynth_train.model import Model
from patsynth_train.saving import load_model


@dataclass(frozen=True)
class Sorter:
    """`taxonomy` also has the labels that people gave since the model was trained.

    `history` is that of the project in `root`.
    """

    model: Model
    taxonomy: Taxonomy
    history: History | None = None
    root: Path = Path()

    def decision(self, patent: Mention) -> tuple[str, ...] | None:
        standing = self.history and self.history.find(patent)
        return self.taxonomy.with_ancestors(standing.labels or ()) if standing else None


def open_sorter(folder: Path, *, embeds_twice: bool) -> Sorter:
    """The decisions are those of the model's own project, or else of the one in this folder."""
    model = open_model(folder, embeds_twice=embeds_twice)
    with chdir(root := project_of(folder) or Path.cwd()):
        history = _history() if project.PARAMS.is_file() else None
    if not (history and knows(history.labels, model)):
        return Sorter(model, model.taxonomy)
    model, whole = following(model, history.labels), history.labels.taxonomy()
    shown = whole.with_ancestors([*model.labels, *history.taxonomy().ids])
    return Sorter(model, Taxonomy(whole[label] for label in shown), history, root)


def _history() -> History:
    try:
        return current_history(load_params().data)
    except PatsynthError as error:
        history = History(read_log(project.LOG))
        if history.decisions:
            note(f"Warning: edits in {project.INPUT} are left out of this sorting. {error}")
        return history


def model_folder(folder: Path) -> Path:
    """A release's own folder stands for its model's."""
    return folder / layout.MODEL if (folder / layout.RECORD).is_file() else folder


def open_model(folder: Path, *, embeds_twice: bool) -> Model:
    folder = model_folder(folder)
    if project.memo_path().exists():
        return load_model(folder, Memo(project.memo_path()))
    return load_model(folder, Memo(Path(":memory:")) if embeds_twice else None)


def executor_here() -> ExecutorSettings:
    """That of the project in this folder."""
    with suppress(PatsynthError):
        return load_params().executor
    return ExecutorSettings()


def open_rows(source: str, columns: Mapping[str, str], sheet: str | None) -> RowStream:
    """The project's names for columns apply, each where the file has a column of that name."""
    inherited = {}
    with suppress(PatsynthError):
        inherited = load_params().data.read.columns
    named = dict(columns)
    for field, header in inherited.items():
        with suppress(PatsynthError):
            trial = {field: header, **named}
            stream_rows(source, read_settings(columns=trial, sheet=sheet))
            named = trial
    return stream_rows(source, read_settings(columns=named, sheet=sheet))
