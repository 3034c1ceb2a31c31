"""The one selection: of settings, runs, arms and the shipped model. It sees no test label."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from patsynth_core.settings import Metric
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.significance import FEWEST_FAMILIES, standard_error
from patsynth_experiment.arms import CONTROL, REAL_ONLY, uses_llm
from patsynth_experiment.results import Result, RoundResult
from patsynth_experiment.runs import TrainingRun


def rankings(candidates: Iterable[Result]) -> list[list[RoundResult]]:
    """For each round, the candidates from best to worst on its validation data."""
    by_round = zip(*(each.rounds for each in candidates), strict=True)
    return [sorted(each, key=lambda one: -one.rank) for each in by_round]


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
