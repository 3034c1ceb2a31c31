"""The grid in tables: gains by ratio, classifier, generator and label, with their tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import pstdev

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_eval.metrics import f1_by_seed, f1_by_seed_and_label
from patsynth_eval.statistics import corrected, correlate, label_interval, paired_tests
from patsynth_experiment.arms import CONTROL, DUPLICATE, REAL_ONLY
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.results import Result
from patsynth_experiment.runs import WRITE, TrainingRun
from patsynth_experiment.selection import select_arms
from patsynth_experiment.study_result import Chart, Row, StudyResult, Table
from patsynth_experiment.verdict import Verdict, judge

METHOD = (
    "The best runs are chosen on validation. A gain is over the control, as in the verdict. A raw "
    "gain is over real patents alone, so it includes what more rows of any kind would bring."
)


def _best_rows(verdict: Verdict, best: TrainingRun) -> Iterator[Row]:
    """The study's Table 3 for one classifier and ratio. `best` is the run with a corpus."""
    for arm in (REAL_ONLY, DUPLICATE, CONTROL, WRITE):
        truth, predicted = verdict.predictions[arm].truth, verdict.predictions[arm].predicted
        row: Row = {"ratio": best.ratio, "classifier": best.classifier, "arm": arm}
        for name in ("generator", "strategy"):
            row[name] = best.place[name] if arm == WRITE else None
        by_seed = {
            "micro_f1": f1_by_seed(truth, predicted),
            "macro_f1": f1_by_seed_and_label(truth, predicted).mean(axis=1),
        }
        for name, scores in by_seed.items():
            row |= {name: float(scores.mean()), f"{name}_sd": pstdev(scores.tolist())}
        gain = asdict(verdict.uses[WRITE])
        yield row | (gain if arm == WRITE else dict.fromkeys(gain))


class Analysis:
    """Gathers one ratio at a time, so that a large grid is never all in memory."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.truth = experiment, experiment.truth

    def rows(
        self, results: Sequence[Result], verdict: Verdict, training: Sequence[int]
    ) -> dict[str, list[Row]]:
        """`verdict` is that on `results`, and `training` each label's count of real patents."""
        tables: dict[str, list[Row]] = {"best": [], "tests": [], "frequency": [], "heat": []}
        for classifier in dict.fromkeys(each.run.classifier for each in results):
            own = [each for each in results if each.run.classifier == classifier]
            arms = select_arms(own)
            if WRITE not in arms:
                continue
            best, real = arms[WRITE], arms[REAL_ONLY].predicted
            place: Row = {"ratio": best.run.ratio, "classifier": classifier}
            alone = verdict if len(own) == len(results) else judge(self.experiment, own)[0]
            tables["best"] += _best_rows(alone, best.run)
            tables["frequency"] += [
                place | {"label": label, "training_patents": count, "raw_gain": gain}
                for label, count, gain in self._by_label(real, best.predicted, training)
            ]
            for each in own:
                if each.run.name == WRITE:
                    predicted, where = each.predicted, place | each.run.place
                    tables["tests"].append(where | self._tests(real, predicted))
                    tables["heat"] += [
                        where | {"label": label, "raw_gain": gain}
                        for label, _, gain in self._by_label(real, predicted, training)
                    ]
        return tables

    def _label_gains(self, before: Bools, after: Bools) -> Floats:
        old, new = (f1_by_seed_and_label(self.truth, each) for each in (before, after))
        return np.asarray((new - old).mean(axis=0))

    def _by_label(
        self, before: Bools, after: Bools, training: Sequence[int]
    ) -> Iterator[tuple[str, int, float]]:
        gains, labels = self._label_gains(before, after), self.experiment.prepared.taxonomy.ids
        for column in np.flatnonzero(self.truth.any(axis=0)).tolist():
            yield labels[column], training[column], float(gains[column])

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
    gains = np.array([row["raw_gain"] for row in rows], dtype=float)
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
    heat_chart = Chart(kind="heat", x="label", y="raw_gain", series=("generator", "strategy"))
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
                caption="Test F1 ± its standard deviation over seeds, by ratio and classifier",
                rows=best,
                chart=by_ratio_chart if sum(row["arm"] == WRITE for row in best) > 1 else None,
            ),
            Table(
                name="frequency",
                caption="Each label's raw gain against its number of real training patents",
                rows=frequency,
                chart=Chart(
                    kind="scatter",
                    x="training_patents",
                    y="raw_gain",
                    series=("classifier",),
                    panels=("ratio",),
                    log_x=True,
                ),
            ),
            Table(
                name="labels_by_corpus",
                caption="Each label's raw gain with each corpus, at the first ratio and classifier",
                rows=first,
                chart=heat_chart if several_corpora else None,
            ),
            Table(
                name="tests",
                caption="Paired tests of the raw gain, over seeds and over labels",
                rows=_with_corrections(_with_corrections(tests, "seeds_t"), "labels_wilcoxon"),
            ),
        ],
    )
