"""Inside a project, `predict` shares its memo and the columns that were named for it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from patsynth import project
from patsynth.project.params import load_params, read_settings
from patsynth.release import layout
from patsynth_core.errors import PatsynthError
from patsynth_core.memo import Memo
from patsynth_readers import RowStream, stream_rows
from patsynth_train.model import Model
from patsynth_train.saving import load_model


def open_model(folder: Path, *, for_review: bool) -> Model:
    if (folder / layout.RECORD).is_file():
        folder /= layout.MODEL
    if project.memo_path().exists():
        return load_model(folder, Memo(project.memo_path()))
    # Picking for review looks at the embeddings a second time.
    return load_model(folder, Memo(Path(":memory:")) if for_review else None)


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
