"""Corpora of several generators together, against the best one alone."""

from collections.abc import Sequence

import numpy as np

from patsynth_core.documents import Document
from patsynth_experiment.results import Result
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.selection import rankings
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import summarise, train_groups, with_corpus
from patsynth_experiment.studies.planning import Plan, real_places
from patsynth_experiment.study_result import StudyResult

TITLE = "Ensembles of generators"
METHOD = (
    "Generators are ranked by their own validation F1, inside each fold if there are folds. The "
    "weighted ensemble takes all rows of the first, two thirds of the second and a third of the "
    "third."
)
# The share of its rows that each generator gives, from the best down.
Shares = tuple[float, ...]


def _generators(params: ExperimentSettings) -> Sequence[str]:
    return params.study_settings.ensembles.generators or params.grid.generators


def _ensembles(generators: int) -> dict[str, Shares]:
    tops = {f"top {size}": (1.0,) * size for size in (2, 3) if size < generators}
    weighted = (1.0, 2 / 3, 1 / 3)[:generators]
    return {"best alone": (1.0,), **tops, "all": (1.0,) * generators, "weighted": weighted}


def plan(params: ExperimentSettings) -> Plan:
    count = len(_generators(params))
    if count < 2:
        return Plan.nothing("It needs two or more generators in grid.generators.")
    covered = len(real_places(params, params.study_settings.ensembles))
    return Plan(covered * len(params.grid.seeds) * (count + len(_ensembles(count)) - 1))


def _ensemble(name: str, ranking: Sequence[str], shares: Shares) -> TrainingRun:
    def rows(study: StudyContext, run: TrainingRun) -> list[Document]:
        taken: list[Document] = []
        for generator, share in sorted(zip(ranking, shares, strict=False)):
            corpus = study.corpus(generator, run.ratio)
            if strategies := study.params.study_settings.ensembles.strategies:
                corpus = [row for row in corpus if row.strategy in strategies]
            chosen = np.random.default_rng(0).permutation(len(corpus))[: round(share * len(corpus))]
            taken += [corpus[row] for row in sorted(chosen)]
        return taken

    return with_corpus(name, rows)


def _results(study: StudyContext, place: TrainingRun, generators: Sequence[str]) -> list[Result]:
    """Each round builds its ensembles from its own ranking."""
    alone = [_ensemble(name, [name], (1.0,)).at(place) for name in generators]
    orders = [[one.run.name for one in each] for each in rankings(*train_groups(study, [alone]))]
    study.notes.append(f"The ranking with {place.condition}: {', '.join(orders[-1])}.")
    groups = [
        [_ensemble(name, order, shares).at(place) for order in orders]
        for name, shares in _ensembles(len(generators)).items()
    ]
    return [
        Result([each.rounds[number] for number, each in enumerate(by_order)])
        for by_order in train_groups(study, groups)
    ]


def run(study: StudyContext) -> StudyResult | None:
    groups = []
    for place in real_places(study.params, study.params.study_settings.ensembles):
        generators = [name for name in _generators(study.params) if study.corpus(name, place.ratio)]
        if len(generators) < 2:
            study.skip(f"The filters left fewer than two corpora at ratio {place.ratio}.")
        else:
            groups.append(_results(study, place, generators))
    return summarise(study, groups, TITLE, METHOD)
