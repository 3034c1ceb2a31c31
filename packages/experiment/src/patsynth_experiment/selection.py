"""The one selection: of settings, runs, arms and the shipped model. It sees no test label."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.executor import Arrays
from patsynth_core.settings import Metric
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.significance import FEWEST_FAMILIES, standard_error
from patsynth_experiment.arms import CONTROL, REAL_ONLY, uses_llm
from patsynth_experiment.runs import TrainingRun


@dataclass(frozen=True, kw_only=True)
class RoundResult:
    """What a run chose and predicted in one round. Every array is indexed by seed first.

    `weights` has one for the real patents and one for each source,
    and `variant` numbers the classifier's own settings.
    `collapsed` means that the classifier does no better than one that ignores the text.
    """

    run: TrainingRun = field(default_factory=TrainingRun)
    validation_f1: Floats
    validation_ap: Floats
    validation: Bools
    test: Bools
    doubts: Floats
    weights: Floats
    variant: Integers
    collapsed: Bools


STORED = [each.name for each in fields(RoundResult) if each.name != "run"]


@dataclass(frozen=True)
class Result:
    """One entry for each round. The last round makes the model that would be shipped."""

    rounds: Sequence[RoundResult]

    @property
    def run(self) -> TrainingRun:
        return self.rounds[-1].run

    @property
    def validation_f1(self) -> float:
        return float(self.rounds[-1].validation_f1.mean())

    @property
    def predicted(self) -> Bools:
        """By seed, tested patent and label. Each round predicts the patents that it held out."""
        return np.concatenate([each.test for each in self.rounds], axis=1)

    @property
    def doubts(self) -> Floats:
        """By seed and tested patent: how unsure the classifier was."""
        return np.concatenate([each.doubts for each in self.rounds], axis=1)

    @property
    def collapses(self) -> int:
        """At how many seeds the last round collapsed."""
        return int(self.rounds[-1].collapsed.sum())

    def arrays(self) -> Arrays:
        rounds = enumerate(self.rounds)
        return {f"{name}_{n}": getattr(each, name) for n, each in rounds for name in STORED}

    @classmethod
    def of(cls, run: TrainingRun, seeds: Sequence[Arrays]) -> "Result":
        """From what `arrays` gave, for one or more seeds at a time."""
        joined = {name: np.concatenate([each[name] for each in seeds]) for name in seeds[0]}
        return cls(
            [
                RoundResult(run=run, **{name: joined[f"{name}_{n}"] for name in STORED})
                for n in range(len(joined) // len(STORED))
            ]
        )


def rankings(candidates: Iterable[Result]) -> list[list[RoundResult]]:
    """For each round, the candidates from best to worst on its validation data, over the seeds.

    They rank by average precision. F1 jumps with every patent that crosses a threshold, so among
    many candidates and few patents it picks the lucky one.
    """
    by_round = zip(*(each.rounds for each in candidates), strict=True)
    return [sorted(each, key=lambda one: -one.validation_ap.mean()) for each in by_round]


def select(candidates: Iterable[Result]) -> Result:
    """Each round's best candidate, so that no fold chooses for itself. A tie goes to the first."""
    return Result([each[0] for each in rankings(candidates)])


def select_arms(results: Sequence[Result]) -> dict[str, Result]:
    """The best run on real patents only, the control, and the best run of each use of an LLM."""
    runs_of: dict[str, list[Result]] = {REAL_ONLY: [], CONTROL: []}
    for each in results:
        name = each.run.name
        runs_of.setdefault(name if uses_llm(name) else CONTROL, []).append(each)
        if name == REAL_ONLY:
            runs_of[name].append(each)
    arms = {name: select(runs) for name, runs in runs_of.items()}
    return arms | {CONTROL: _select_control(runs_of[CONTROL])}


def _select_control(results: Sequence[Result]) -> Result:
    """A run that leaves out people's labels must lead clearly in F1 too.

    On few patents it can rank as well as one that has them, and still decide far worse. A control
    that is weak by such luck would let any text seem to help.
    """
    chosen = []
    for ranking in rankings(results):
        usual = next(x for x in ranking if not any(each.replaces_real for each in x.run.sources))
        first = ranking[0]
        chosen.append(first if first is usual or _leads_clearly(first, usual) else usual)
    return Result(chosen)


def _leads_clearly(one: RoundResult, other: RoundResult) -> bool:
    """By more than if a coin had settled each decision on which the two differ."""
    differing, given = (one.validation ^ other.validation).sum(), one.validation.sum()
    chance = np.sqrt(differing * len(one.validation)) / max(1, given + other.validation.sum())
    return bool(one.validation_f1.mean() - other.validation_f1.mean() > chance)


def can_judge(split: Split) -> bool:
    return len(set(split.families(split.validated(split.rounds[-1])).tolist())) >= FEWEST_FAMILIES


def is_trusted(run: TrainingRun) -> bool:
    return bool(run.sources) and all(each.trusted for each in run.sources)


def select_shipped(
    arms: Mapping[str, Result], split: Split, taxonomy: Taxonomy, metric: Metric
) -> Result:
    """In each round, the best use whose lead in F1 exceeds its standard error, or else the control.

    With too few labels to judge, the uses that are trusted ship untested.
    """
    if not can_judge(split) and (
        trusted := [each for each in arms.values() if is_trusted(each.run)]
    ):
        return max(trusted, key=lambda each: len(each.run.sources))
    uses = [each for name, each in arms.items() if uses_llm(name) and can_judge(split)]
    chosen = list(arms[CONTROL].rounds)
    for number, ranking in enumerate(rankings(uses)):
        patents, control = split.validated(split.rounds[number]), chosen[number]
        truth, families = taxonomy.matrix(patents), split.families(patents)
        for use in ranking:
            lead = use.validation_f1.mean() - control.validation_f1.mean()
            if lead > standard_error(truth, control.validation, use.validation, families, metric):
                chosen[number] = use
                break
    return Result(chosen)
