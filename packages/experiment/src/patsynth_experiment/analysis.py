"""The grid in tables: gains by ratio, classifier, generator and label, with their tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.metrics import f1_by_seed, f1_by_seed_and_label
from patsynth_eval.significance import compare
from patsynth_eval.statistics import corrected, correlate, label_interval, paired_tests
from patsynth_experiment.arms import CONTROL, REAL_ONLY
from patsynth_experiment.results import Result
from patsynth_experiment.runs import WRITE
from patsynth_experiment.selection import select_arms
from patsynth_experiment.study_result import Chart, Row, StudyResult, Table

METHOD = (
    "Gains here are against real patents alone, so they include what more rows of any kind would "
    "bring. The best runs are chosen on validation."
)


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Gathers one ratio at a time, so that a large grid is never all in memory."""

    taxonomy: Taxonomy
    truth: Bools
    families: Integers

    def rows(self, results: Sequence[Result], training: Sequence[int]) -> dict[str, list[Row]]:
        """`training` is each label's count of real patents at this ratio."""
        tables: dict[str, list[Row]] = {"best": [], "tests": [], "frequency": [], "heat": []}
        for classifier in dict.fromkeys(each.run.classifier for each in results):
            own = [each for each in results if each.run.classifier == classifier]
            arms = select_arms(own)
            if WRITE not in arms:
                continue
            best, real = arms[WRITE], arms[REAL_ONLY].predicted
            place: Row = {"ratio": best.run.ratio, "classifier": classifier}
            shown = {REAL_ONLY: arms[REAL_ONLY], CONTROL: arms[CONTROL], "synthetic": best}
            f1 = {name: f1_by_seed(self.truth, arm.predicted).mean() for name, arm in shown.items()}
            gain = asdict(compare(self.truth, real, best.predicted, self.families))
            tables["best"].append(place | best.run.place | f1 | gain)
            tables["frequency"] += [
                place | {"label": label, "training_patents": count, "gain": gain}
                for label, count, gain in self._by_label(real, best.predicted, training)
            ]
            for each in own:
                if each.run.name == WRITE:
                    predicted, where = each.predicted, place | each.run.place
                    tables["tests"].append(where | self._tests(real, predicted))
                    tables["heat"] += [
                        where | {"label": label, "gain": gain}
                        for label, _, gain in self._by_label(real, predicted, training)
                    ]
        return tables

    def _label_gains(self, before: Bools, after: Bools) -> Floats:
        old, new = (f1_by_seed_and_label(self.truth, each) for each in (before, after))
        return np.asarray((new - old).mean(axis=0))

    def _by_label(
        self, before: Bools, after: Bools, training: Sequence[int]
    ) -> Iterator[tuple[str, int, float]]:
        gains = self._label_gains(before, after)
        for column in np.flatnonzero(self.truth.any(axis=0)).tolist():
            yield self.taxonomy.ids[column], training[column], float(gains[column])

    def _tests(self, before: Bools, after: Bools) -> Row:
        by_seed = f1_by_seed(self.truth, after) - f1_by_seed(self.truth, before)
        by_label = self._label_gains(before, after)
        low, high = label_interval(by_label)
        return {
            "micro_gain": float(by_seed.mean()),
            **{f"seeds_{name}": value for name, value in asdict(paired_tests(by_seed)).items()},
            "macro_gain": float(by_label.mean()),
            "macro_gain_low": low,
            "macro_gain_high": high,
            **{f"labels_{name}": value for name, value in asdict(paired_tests(by_label)).items()},
        }


def _with_corrections(rows: list[Row], test: str) -> list[Row]:
    p_values = [p if isinstance(p := row[f"{test}_p"], float) else None for row in rows]
    return [
        row | {f"{test}_bonferroni": strict, f"{test}_benjamini_hochberg": by_rank}
        for row, (strict, by_rank) in zip(rows, corrected(p_values), strict=True)
    ]


def _finding(best: Row, frequency: Sequence[Row]) -> str:
    rows = [
        row for row in frequency if all(row[key] == best[key] for key in ("ratio", "classifier"))
    ]
    gains = np.array([row["gain"] for row in rows], dtype=float)
    link = correlate(np.array([row["training_patents"] for row in rows]), gains)
    finding = (
        f"With {best['classifier']} at ratio {best['ratio']}, synthetic patents raised the F1 of "
        f"{(gains > 0).sum()} of {len(rows)} tested labels, and lowered that of "
        f"{(gains < 0).sum()}."
    )
    if link.spearman is None or link.spearman_p is None:
        return finding
    clear = "Rare labels gained more" if link.spearman < 0 else "Common labels gained more"
    trend = clear if link.spearman_p < 0.05 else "The gain has no clear link to a label's frequency"
    return f"{finding} {trend} (Spearman {link.spearman:+.2f}, p = {link.spearman_p:.2g})."


def summarise(by_ratio: Sequence[Mapping[str, list[Row]]]) -> StudyResult | None:
    """None without a synthetic corpus."""
    best, tests, frequency, heat = (
        [row for tables in by_ratio for row in tables[name]]
        for name in ("best", "tests", "frequency", "heat")
    )
    if not best:
        return None
    several_corpora = len({(row["generator"], row["strategy"]) for row in tests}) > 1
    by_ratio_chart = Chart(
        kind="points", x="ratio", y="gain", series=("classifier",), low="gain_low", high="gain_high"
    )
    heat_chart = Chart(kind="heat", x="label", y="gain", series=("generator", "strategy"))
    first = [
        row for row in heat if all(row[key] == best[0][key] for key in ("ratio", "classifier"))
    ]
    return StudyResult(
        title="Where the gain is",
        finding=_finding(best[0], frequency),
        method=METHOD,
        tables=[
            Table(
                name="best",
                caption="Test micro F1 by ratio and classifier",
                rows=best,
                chart=by_ratio_chart if len(best) > 1 else None,
            ),
            Table(
                name="frequency",
                caption="Each label's gain against its number of real training patents",
                rows=frequency,
                chart=Chart(
                    kind="scatter",
                    x="training_patents",
                    y="gain",
                    series=("classifier",),
                    panels=("ratio",),
                    log_x=True,
                ),
            ),
            Table(
                name="labels_by_corpus",
                caption="Each label's gain with each corpus, at the first ratio and classifier",
                rows=first,
                chart=heat_chart if several_corpora else None,
            ),
            Table(
                name="tests",
                caption="Paired tests over seeds and over labels",
                rows=_with_corrections(_with_corrections(tests, "seeds_t"), "labels_wilcoxon"),
            ),
        ],
    )
