"""Whether each use of an LLM beat the control on the test patents."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Picked
from patsynth_core.settings import Metric
from patsynth_eval.metrics import (
    MixUp,
    Scores,
    f1_by_seed,
    f1_by_seed_and_label,
    leaf_f1,
    mix_ups,
    score,
)
from patsynth_eval.significance import Comparison, compare, micro_f1_interval
from patsynth_experiment.arms import CONTROL, REAL_ONLY, uses_llm
from patsynth_experiment.asking import REPORTED_SHARE, Asked
from patsynth_experiment.by_language import LanguageAccuracy, accuracy_by_language
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.results import Result
from patsynth_experiment.runs import ASK, WRITE
from patsynth_experiment.selection import can_judge, is_trusted, select, select_arms, select_shipped
from patsynth_experiment.spending import Spent

NOT_TESTED = "not_tested"
FEWEST_SAMPLED = 10
FIGURES = ("gain", "gain_low", "gain_high", "micro_f1", "macro_f1", "tokens", "cost")


@dataclass(frozen=True, kw_only=True)
class JudgedArm:
    """`trained_on` is its run in the last round. Only a use of an LLM has a `comparison`."""

    trained_on: str
    generator: str | None
    validation_f1: float | None
    test: Scores
    interval: tuple[float, float]
    collapses: int
    comparison: Comparison | None
    untested: bool

    @property
    def verdict(self) -> str:
        return self.comparison.verdict if self.comparison and not self.untested else NOT_TESTED

    @property
    def f1(self) -> dict[str, float]:
        return {"micro_f1": self.test.micro_f1, "macro_f1": self.test.macro_f1}


@dataclass(frozen=True, kw_only=True)
class JudgedRun:
    """For the reader only: these test scores choose nothing. `collapses` counts seeds."""

    trained_on: str
    validation_f1: float
    micro_f1: float
    macro_f1: float
    collapses: int


@dataclass(frozen=True)
class Sampled:
    """The shipping rule on the patents that were drawn from the export at random."""

    patents: int
    micro_f1: float
    interval: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """`best` scores the shipping rule, which with folds may choose another arm in each.

    `empty` names the uses that were switched on and had nothing to add. Where several
    generators wrote, `corpora` judges each by itself. `leaf_f1` and `languages` are of `best` too.
    """

    ratio: str
    metric: Metric
    arms: dict[str, JudgedArm]
    corpora: dict[str, JudgedArm]
    best: JudgedArm
    shipped: str
    empty: list[str]
    runs: list[JudgedRun]
    tested: int
    families: int
    positives: list[int]
    sampled: Sampled | None
    mix_ups: list[MixUp]
    leaf_f1: float | None
    languages: list[LanguageAccuracy]

    @property
    def uses(self) -> dict[str, Comparison]:
        return {name: arm.comparison for name, arm in self.arms.items() if arm.comparison}

    @property
    def outcome(self) -> str:
        """The verdict on written text."""
        return self.uses[WRITE].verdict if WRITE in self.uses else NOT_TESTED

    def metrics(self, spent: Mapping[str, Spent]) -> dict[str, object]:
        """The content of `metrics.json`."""
        written = self.uses.get(WRITE)
        return {
            "validation": self.best.validation_f1,
            "verdict": self.outcome,
            **{name: getattr(written, name, None) for name in ("gain", "gain_low", "gain_high")},
            "best": self.best.f1,
            REAL_ONLY: self.arms[REAL_ONLY].f1,
            CONTROL: self.arms[CONTROL].f1,
            "synthetic": self.arms[WRITE].f1 if written else None,
            "uses": {
                name: {
                    "verdict": self.arms[name].verdict,
                    **asdict(each),
                    **self.arms[name].f1,
                    **asdict(spent.get(name, Spent())),
                }
                for name, each in self.uses.items()
            }
            | {name: {"verdict": NOT_TESTED} | dict.fromkeys(FIGURES) for name in self.empty},
        }


def gain_over(
    control: Bools, real_only: Bools, truth: Bools, use: Bools, families: Integers, metric: Metric
) -> Comparison:
    """Compare a use with the control. To have helped, it must clearly beat real only too.

    Validation can choose a control that is worse than real only by bad luck, and a use that
    changes nothing would then get the credit. So the interval is widened to hold both lower ends.
    """
    found = compare(truth, control, use, families, metric)
    if found.verdict == "helped" and (control != real_only).any():
        plain = compare(truth, real_only, use, families, metric)
        return found if plain.verdict == "helped" else replace(found, gain_low=plain.gain_low)
    return found


def judge(
    experiment: Experiment, results: Sequence[Result], answers: Sequence[ModelLabelled] = ()
) -> tuple[Verdict, Asked | None]:
    """`results` are the grid's at one ratio, and `answers` the LLM's for tested patents."""
    prepared, metric = experiment.prepared, experiment.params.grid.metric
    tested, arms = prepared.split.tested, select_arms(results)
    shipped = select_shipped(arms, prepared.split, prepared.taxonomy, metric)
    fair = [row for row, each in enumerate(tested) if each.is_fair]
    truth, families = experiment.truth[fair], experiment.families[fair]
    control, real_only = (arms[name].predicted[:, fair] for name in (CONTROL, REAL_ONLY))

    def judged(arm: Result, *, compared: bool) -> JudgedArm:
        predicted = arm.predicted[:, fair]
        comparison = (
            gain_over(control, real_only, truth, predicted, families, metric) if compared else None
        )
        is_clear = comparison is not None and comparison.verdict != "inconclusive"
        return JudgedArm(
            trained_on=arm.run.description,
            generator=arm.run.generator,
            validation_f1=arm.validation_f1,
            test=score(truth, predicted),
            interval=micro_f1_interval(truth, predicted, families),
            collapses=arm.collapses,
            comparison=comparison,
            untested=not can_judge(prepared.split) and is_trusted(arm.run) and not is_clear,
        )

    best = judged(shipped, compared=False)
    judged_arms = {name: judged(arm, compared=uses_llm(name)) for name, arm in arms.items()}
    asked = Asked(experiment, shipped, answers) if answers else None
    if asked:
        # Against the control, a poor LLM would take credit for what the shipped model gained.
        known, related = experiment.truth[asked.rows], experiment.families[asked.rows]
        before, after = asked.predicted(0), asked.predicted(REPORTED_SHARE)
        judged_arms[ASK] = replace(
            best,
            trained_on=f"the shipped model, asking about the hardest {REPORTED_SHARE:.0%}",
            validation_f1=None,
            test=score(known, after),
            interval=micro_f1_interval(known, after, related),
            comparison=compare(known, before, after, related, metric),
            untested=False,
        )
    written: dict[str, list[Result]] = {}
    for each in results:
        if each.run.name == WRITE:
            written.setdefault(str(each.run.generator), []).append(each)
    verdict = Verdict(
        ratio=shipped.run.ratio,
        metric=metric,
        arms=judged_arms,
        corpora={
            name: judged(select(runs), compared=True)
            for name, runs in written.items()
            if len(written) > 1
        },
        best=best,
        empty=[name for name in experiment.params.uses if name not in judged_arms],
        shipped=shipped.run.name if uses_llm(shipped.run.name) else CONTROL,
        runs=[
            JudgedRun(
                trained_on=each.run.description,
                validation_f1=each.validation_f1,
                micro_f1=float(f1_by_seed(truth, each.predicted[:, fair]).mean()),
                macro_f1=float(f1_by_seed_and_label(truth, each.predicted[:, fair]).mean()),
                collapses=each.collapses,
            )
            for each in results
        ],
        tested=len(fair),
        families=len(set(families.tolist())),
        positives=truth.sum(axis=0).tolist(),
        sampled=_sampled(experiment, shipped),
        mix_ups=mix_ups(truth, shipped.predicted[0, fair], prepared.taxonomy),
        leaf_f1=leaf_f1(truth, shipped.predicted[:, fair], prepared.taxonomy),
        languages=accuracy_by_language(
            prepared.split.documents,
            prepared.pool,
            [tested[row] for row in fair],
            truth,
            shipped.predicted[:, fair],
        ),
    )
    return verdict, asked


def _sampled(experiment: Experiment, shipped: Result) -> Sampled | None:
    tested = experiment.prepared.split.tested
    rows = [row for row, each in enumerate(tested) if each.picked == Picked.RANDOM]
    if not FEWEST_SAMPLED <= len(rows) < sum(each.is_fair for each in tested):
        return None
    truth, predicted = experiment.truth[rows], shipped.predicted[:, rows]
    interval = micro_f1_interval(truth, predicted, experiment.families[rows])
    return Sampled(len(rows), float(f1_by_seed(truth, predicted).mean()), interval)


def unmeasured_metrics(uses: Sequence[str], spent: Mapping[str, Spent]) -> dict[str, object]:
    """The content of `metrics.json` where too few labels can test anything."""
    untested = {"verdict": NOT_TESTED} | dict.fromkeys(FIGURES)
    return {
        **dict.fromkeys(("validation", "gain", "gain_low", "gain_high", "synthetic")),
        "verdict": NOT_TESTED,
        **{name: dict.fromkeys(("micro_f1", "macro_f1")) for name in ("best", REAL_ONLY, CONTROL)},
        "uses": {name: untested | asdict(spent.get(name, Spent())) for name in uses},
    }
