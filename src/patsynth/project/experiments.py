"""The table of DVC experiments, best on validation first."""

import re
from collections.abc import Sequence
from typing import Any

from dvc.api import exp_show
from rich.table import Table
from rich.text import Text

from patsynth.project import Project
from patsynth.project.params import Params
from patsynth_experiment.arms import verdict_line

Row = dict[str, Any]
# What DVC shows for a metric that a run lacks, or whose file it cannot read.
UNKNOWN = (None, "", "-", "!")
# These change what the validation score measures, or on which patents.
CHANGE_THE_SCALE = ("grid.metric", "data.documents", "data.validation", "data.demo.", "split.")


def experiment_table(project: Project) -> Table:
    rows = sorted(exp_show(str(project.folder)), key=lambda row: -(_score(row) or -1))
    keys = _differing_settings(rows)
    table = Table("experiment", "validation", "verdict", "settings", box=None, pad_edge=False)
    for column in table.columns[:2]:
        column.no_wrap = True
    table.columns[-1].overflow = "fold"
    for row in rows:
        score = _score(row)
        cells = (
            row.get("Experiment") or row["rev"],
            "-" if score is None else f"{score:.4f}",
            _verdicts(row) or (row.get("State") or "-").lower(),
            "  ".join(f"{_short(key, keys)}={_shown(row.get(key))}" for key in keys),
        )
        table.add_row(*(Text(str(each)) for each in cells))
    if scale := [key for key in keys if key.startswith(CHANGE_THE_SCALE)]:
        table.caption = Text(f"Compare only rows that agree on {', '.join(scale)}.")
        table.caption_justify = "left"
    return table


def _score(row: Row) -> float | None:
    """None for a run that has not finished, which DVC may also mark with a sign."""
    try:
        return float(row["validation"])
    except (KeyError, TypeError, ValueError):
        return None


def _verdicts(row: Row) -> str:
    keys = (re.fullmatch(r"uses\.(\w+)\.verdict", key) for key in row)
    uses = {key[1]: row[key[0]] for key in keys if key and row[key[0]] not in UNKNOWN}
    return verdict_line("" if row.get("verdict") in UNKNOWN else row["verdict"], uses)


def _differing_settings(rows: Sequence[Row]) -> list[str]:
    settings = (key for key in rows[0] if key.partition(".")[0] in Params.model_fields)
    return [key for key in settings if len({_shown(row.get(key)) for row in rows}) > 1]


def _short(key: str, keys: Sequence[str]) -> str:
    """Its last part, unless another key ends alike."""
    last = key.rpartition(".")[2]
    return last if sum(each.endswith(f".{last}") for each in keys) == 1 else key


def _shown(value: object) -> str:
    text = f"{value:g}" if isinstance(value, float) else "-" if value is None else str(value)
    return text.replace("'", "").replace(", ", ",")
