"""Measures of the corpora, set against what each corpus gained in the grid."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations

import numpy as np

from patsynth_core.memo import content_key
from patsynth_eval.metrics import f1_by_seed
from patsynth_eval.statistics import FEWEST_POINTS, Correlation, compare_correlations, correlate
from patsynth_experiment.arms import REAL_ONLY
from patsynth_experiment.grid import grid_results
from patsynth_experiment.runs import WRITE
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.study_result import Chart, Row, Table


def _distinct_corpora(study: StudyContext, ratio: str) -> set[tuple[str, str]]:
    """Generators that sent the same requests have one corpus, which is one point."""
    first: dict[str, tuple[str, str]] = {}
    for generator, strategy, rows in study.corpora(ratio):
        key = content_key(sorted((row.text, row.labels) for row in rows))
        if first.setdefault(key, (generator, strategy)) != (generator, strategy) and rows:
            study.skip(f"{generator}, {strategy}, in correlations: it repeats {first[key][0]}.")
    return set(first.values())


def _with_gains(study: StudyContext, measured: Sequence[Row]) -> list[Row]:
    rows: list[Row] = []
    for ratio in study.params.grid.ratios:
        results = grid_results(study, ratio)
        f1 = {each.run: f1_by_seed(study.truth, each.predicted).mean() for each in results}
        distinct = _distinct_corpora(study, ratio)
        alone = {run.classifier: f1[run] for run in f1 if run.name == REAL_ONLY}
        rows += [
            row | {"classifier": run.classifier, "gain": float(f1[run] - alone[run.classifier])}
            for run in f1
            for row in measured
            if run.name == WRITE
            and (run.generator, run.strategy) in distinct
            and all(row[key] == run.place[key] for key in ("ratio", "generator", "strategy"))
        ]
    return rows


def against_gain(
    study: StudyContext, measured: Sequence[Row], by: str, measures: Sequence[str]
) -> list[Table]:
    """The column `by` says who measured, such as the embedder. The first measure is drawn."""
    rows = [row for row in _with_gains(study, measured) if row[measures[0]] is not None]
    groups: defaultdict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[str(row[by]), str(row["classifier"]), str(row["ratio"])].append(row)
    links: dict[tuple[str, str, str, str], Correlation] = {
        (measure, *key): correlate(
            *(np.array([row[name] for row in own]) for name in (measure, "gain"))
        )
        for key, own in groups.items()
        for measure in measures
        if len(own) >= FEWEST_POINTS
    }
    if not links:
        study.skip(f"Correlations with the gain: they take {FEWEST_POINTS} corpora at one ratio.")
        return []
    keys = ("measure", by, "classifier", "ratio")
    correlations: list[Row] = [
        dict(zip(keys, key, strict=True)) | asdict(link) for key, link in links.items()
    ]
    gaps: list[Row] = [
        dict(zip(keys, key, strict=True))
        | {"other_ratio": other_key[-1]}
        | asdict(compare_correlations(one.pearson, one.n, other.pearson, other.n))
        for (key, one), (other_key, other) in combinations(links.items(), 2)
        if key[:-1] == other_key[:-1] and one.pearson is not None and other.pearson is not None
    ]
    chart = Chart(
        kind="scatter", x=measures[0], y="gain", series=("classifier",), panels=(by, "ratio")
    )
    shown = (*keys[1:], "generator", "strategy", *measures, "gain")
    points = [{name: row[name] for name in shown} for row in rows]
    return [
        Table(
            name="gains",
            caption="Each corpus's gain in micro F1 over real only",
            rows=points,
            chart=chart,
        ),
        Table(name="correlations", caption="Correlations with the gain", rows=correlations),
        Table(
            name="regimes",
            caption="Pearson's r compared between ratios, with Zou's interval",
            rows=gaps,
        ),
    ]
