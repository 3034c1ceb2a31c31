"""Whether each use of an LLM beat the control on the test patents."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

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
from patsynth_experiment.arms import CONTROL, DUPLICATE, REAL_ONLY, TOGETHER, corpus_key, uses_llm
from patsynth_experiment.asking import REPORTED_SHARE, Asked
from patsynth_experiment.by_language import LanguageAccuracy, accuracy_by_language
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.predictions import BEST, VALIDATION, Predictions, patent_keys
from patsynth_experiment.results import Result
from patsynth_experiment.runs import ASK, WRITE
from patsynth_experiment.selection import can_judge, is_trusted, select, select_arms, select_shipped
from patsynth_experiment.spending import Spent

NOT_TESTED = "not_tested"
FEWEST_SAMPLED = 10
FIGURES = ("gain", "gain_low", "gain_high", "micro_f1", "macro_f1", "tokens", "cost")
UNTESTED: dict[str, object] = {"verdict": NOT_TESTED, **dict.fromkeys(FIGURES)}


@dataclass(frozen=True, kw_only=True)
class JudgedArm:
    """An arm's scores. Only a use of an LLM has a `comparison`.

    `trained_on` is its run in the last round. `corpora` names the one corpus that it trained on, or
    several if the folds chose differently. That of the last round comes first.
    """

    trained_on: str
    corpora: list[str]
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

    def figures(self, spent: Spent | None) -> dict[str, object]:
        """Its entry in `metrics.json`."""
        gain = asdict(self.comparison) if self.comparison else {}
        return {"verdict": self.verdict, **gain, **self.f1, **asdict(spent or Spent())}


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

    `empty` names the uses that were switched on and had nothing to add. `corpora` judges each
    generator's corpus by itself, and `duplicates` has as many copies of real patents in its place.
    `duplicate` matches the arm `write` in that way. `leaf_f1` and `languages` are of `best` too.
    """

    ratio: str
    metric: Metric
    arms: dict[str, JudgedArm]
    corpora: dict[str, JudgedArm]
    duplicates: dict[str, JudgedArm]
    duplicate: JudgedArm | None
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
    predictions: dict[str, Predictions]

    @property
    def uses(self) -> dict[str, Comparison]:
        return {name: arm.comparison for name, arm in self.arms.items() if arm.comparison}

    @property
    def outcome(self) -> str:
        """The verdict on written text."""
        return self.uses[WRITE].verdict if WRITE in self.uses else NOT_TESTED

    def metrics(self, generators: Sequence[str], spent: Mapping[str, Spent]) -> dict[str, object]:
        """The content of `metrics.json`."""
        written = self.uses.get(WRITE)
        uses = {name: self.arms[name].figures(spent.get(name)) for name in self.uses}
        for name, figures in uses.items():
            if name in (WRITE, TOGETHER):
                figures["corpus"] = ", ".join(self.arms[name].corpora) or None
        corpora = {name: UNTESTED | asdict(spent[corpus_key(name)]) for name in generators}
        for name, arm in self.corpora.items():
            own = {VALIDATION: arm.validation_f1, DUPLICATE: self.duplicates[name].f1}
            corpora[name] = {**arm.figures(spent[corpus_key(name)]), **own}
        return {
            VALIDATION: self.best.validation_f1,
            "verdict": self.outcome,
            **{name: getattr(written, name, None) for name in ("gain", "gain_low", "gain_high")},
            BEST: self.best.f1,
            REAL_ONLY: self.arms[REAL_ONLY].f1,
            CONTROL: self.arms[CONTROL].f1,
            "synthetic": self.arms[WRITE].f1 if written else None,
            DUPLICATE: self.duplicate.f1 if self.duplicate else None,
            "uses": uses | dict.fromkeys(self.empty, UNTESTED),
            "corpora": corpora,
        }

    def details(self) -> dict[str, object]:
        """Its entry in `results/verdict.json`."""
        figures = asdict(replace(self, predictions={}))
        del figures["predictions"]
        return {"verdict": self.outcome, **figures}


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
            corpora=arm.corpora,
            validation_f1=arm.validation_f1,
            test=score(truth, predicted),
            interval=micro_f1_interval(truth, predicted, families),
            collapses=arm.collapses,
            comparison=comparison,
            untested=not can_judge(prepared.split) and is_trusted(arm.run) and not is_clear,
        )

    best = judged(shipped, compared=False)
    judged_arms = {name: judged(arm, compared=uses_llm(name)) for name, arm in arms.items()}
    written, duplicates = _by_corpus(results, WRITE), _by_corpus(results, DUPLICATE)
    kept = {BEST: shipped, **arms, **{corpus_key(name): each for name, each in written.items()}}
    kept |= {f"{corpus_key(name)}.{DUPLICATE}": each for name, each in duplicates.items()}
    if written:
        chosen = enumerate(arms[WRITE].rounds)
        kept[DUPLICATE] = Result([duplicates[str(x.run.generator)].rounds[n] for n, x in chosen])
    everyone = Predictions(
        keys=patent_keys(tested),
        families=experiment.families,
        labels=np.array(prepared.taxonomy.ids),
        truth=experiment.truth,
        scored=prepared.split.scored(tested, prepared.taxonomy),
        predicted=shipped.predicted,
        metric=metric,
    )
    on_test = everyone.of_patents(fair)
    predictions = {x: replace(on_test, predicted=arm.predicted[:, fair]) for x, arm in kept.items()}
    predictions[VALIDATION] = _on_validation(experiment, shipped, on_test)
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
        predictions[ASK] = replace(everyone.of_patents(asked.rows), predicted=after)
    verdict = Verdict(
        ratio=shipped.run.ratio,
        metric=metric,
        arms=judged_arms,
        corpora={
            name: judged(arm, compared=True) if len(written) > 1 else judged_arms[WRITE]
            for name, arm in written.items()
        },
        duplicates={name: judged(arm, compared=False) for name, arm in duplicates.items()},
        duplicate=judged(kept[DUPLICATE], compared=False) if written else None,
        predictions=predictions,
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


def _by_corpus(results: Sequence[Result], arm: str) -> dict[str, Result]:
    """The best run of an arm with each generator's corpus."""
    runs = [each for each in results if each.run.name == arm]
    names = dict.fromkeys(filter(None, (each.run.generator for each in runs)))
    return {name: select(x for x in runs if x.run.generator == name) for name in names}


def _on_validation(experiment: Experiment, shipped: Result, on_test: Predictions) -> Predictions:
    split, taxonomy = experiment.prepared.split, experiment.prepared.taxonomy
    patents = split.validated(split.rounds[-1])
    return replace(
        on_test,
        keys=patent_keys(patents),
        families=split.families(patents),
        truth=taxonomy.matrix(patents),
        scored=taxonomy.asked(patents),
        predicted=shipped.rounds[-1].validation,
    )


def _sampled(experiment: Experiment, shipped: Result) -> Sampled | None:
    tested = experiment.prepared.split.tested
    rows = [row for row, each in enumerate(tested) if each.picked == Picked.RANDOM]
    if not FEWEST_SAMPLED <= len(rows) < sum(each.is_fair for each in tested):
        return None
    truth, predicted = experiment.truth[rows], shipped.predicted[:, rows]
    interval = micro_f1_interval(truth, predicted, experiment.families[rows])
    return Sampled(len(rows), float(f1_by_seed(truth, predicted).mean()), interval)


def unmeasured_metrics(
    uses: Sequence[str], generators: Sequence[str], spent: Mapping[str, Spent]
) -> dict[str, object]:
    """The content of `metrics.json` where too few labels can test anything."""
    return {
        **dict.fromkeys(("validation", "gain", "gain_low", "gain_high", "synthetic", DUPLICATE)),
        "verdict": NOT_TESTED,
        **{name: dict.fromkeys(("micro_f1", "macro_f1")) for name in ("best", REAL_ONLY, CONTROL)},
        "uses": {name: UNTESTED | asdict(spent.get(name, Spent())) for name in uses},
        "corpora": {name: UNTESTED | asdict(spent[corpus_key(name)]) for name in generators},
    }
