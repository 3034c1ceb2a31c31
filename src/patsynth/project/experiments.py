"""A project's runs as DVC keeps them: the table of experiments, and each run's predictions."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from dvc.api import exp_show
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.scm import resolve_rev
from rich.table import Table
from rich.text import Text
from ruamel.yaml import YAML

from patsynth.project import Project, paths
from patsynth.project.params import Params
from patsynth_core.errors import InputError
from patsynth_experiment.arms import verdict_line
from patsynth_experiment.predictions import VALIDATION, Predictions, load_predictions, paired_gain

Row = dict[str, Any]
WORKSPACE = "workspace"
# What DVC shows for a metric that a run lacks, or whose file it cannot read.
UNKNOWN = (None, "", "-", "!")
# The first row's verdict against another, as said of that other. With different validation
# patents, a row further down can lead on those that the two share.
STANDINGS = {"helped": "worse", "inconclusive": "tie", "hurt": "better"}
# These change what the validation score measures, or on which patents.
CHANGE_THE_SCALE = ("grid.metric", "data.documents", "data.validation", "data.demo.", "split.")


def predictions_at(project: Project, revision: str, arm: str) -> Predictions:
    """An arm's predictions in the run of an experiment, a version, a commit or the workspace."""
    if not (arms := load_predictions(_cached_predictions(project, revision))):
        raise InputError(f"The run of {revision} had too few labelled patents to test anything.")
    if arm not in arms:
        raise InputError(f"The run of {revision} has no arm {arm!r}. It has: {', '.join(arms)}.")
    return arms[arm]


def _cached_predictions(project: Project, revision: str) -> Path:
    """The file in DVC's cache that the revision's dvc.lock names."""
    with Repo(str(project.folder)) as repo:
        try:
            files, lock = repo.fs, Path(repo.root_dir, paths.LOCK)
            if revision != WORKSPACE:
                files = repo.scm.get_fs(resolve_rev(repo.scm, revision))
                lock = lock.relative_to(repo.scm.root_dir)
        except DvcException as error:
            raise InputError(
                f"{revision} is no finished experiment, version or commit of this project. "
                "`patsynth experiments` and `patsynth releases` list them."
            ) from error
        text = files.cat_file(lock.as_posix()) if files.exists(lock.as_posix()) else "stages: {}"
        stages, cache = YAML(typ="safe").load(text)["stages"].values(), repo.cache.local
        for out in (each for stage in stages for each in stage.get("outs", ())):
            if out["path"] == paths.PREDICTIONS.as_posix() and cache.exists(out["md5"]):
                return Path(cache.oid_to_path(out["md5"]))
    raise InputError(
        f"This project's cache has no predictions for {revision}. They are never pushed, so check "
        f"it out, `patsynth run`, and commit {paths.LOCK} if that has changed."
    )


def experiment_table(project: Project) -> Table:
    """Best on validation first. Each row is tested against that one, on validation too."""
    rows = sorted(exp_show(str(project.folder)), key=lambda row: -(_score(row) or -1))
    # A commit that was never run would make every setting that was changed since differ.
    runs = [row for row in rows if row.get("Experiment") or _score(row) is not None]
    keys = _differing_settings(runs or rows)
    headings = ("experiment", "validation", "vs best", "verdict", "settings")
    table = Table(*headings, box=None, pad_edge=False, caption_justify="left")
    for column in table.columns[:3]:
        column.no_wrap = True
    table.columns[-1].overflow = "fold"
    standings = _standings(project, rows)
    for row, standing in zip(rows, standings, strict=True):
        score = _score(row)
        cells = (
            row.get("Experiment") or row["rev"],
            "-" if score is None else f"{score:.4f}",
            standing,
            _verdicts(row) or (row.get("State") or "-").lower(),
            "  ".join(f"{_short(key, keys)}={_shown(row.get(key))}" for key in keys),
        )
        table.add_row(*(Text(str(each)) for each in cells))
    notes = ["A tie cannot be told from the best on the validation patents."] * ("tie" in standings)
    if scale := [key for key in keys if key.startswith(CHANGE_THE_SCALE)]:
        notes.append(f"Compare only rows that agree on {', '.join(scale)}.")
    table.caption = Text("\n".join(notes)) if notes else None
    return table


def _standings(project: Project, rows: Sequence[Row]) -> list[str]:
    """How each row compares with the first, by the paired bootstrap. A dash means unknown."""
    found: list[Predictions | None] = [None] * len(rows)
    for number, row in enumerate(rows):
        with suppress(InputError):
            if _score(row) is not None:
                found[number] = predictions_at(project, row["rev"], VALIDATION)
    best, *others = found
    standings = ["-" if _score(rows[0]) is None else "best"]
    for each in others:
        pair = each.shared_with(best) if each and best else None
        if pair and pair[1].truth.size:
            standings.append(STANDINGS[paired_gain(*pair, pair[1].metric).verdict])
        else:
            standings.append("-")
    return standings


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
