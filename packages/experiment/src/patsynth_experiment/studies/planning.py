"""What a study will cover, from the params alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from patsynth_experiment.runs import ALL_STRATEGIES, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.study_settings import Scope
from patsynth_train.classifiers import classifier_kind

NO_CORPUS = "It needs a synthetic corpus, and grid.generators has none that it covers."


@dataclass(frozen=True)
class Plan:
    """`cells` is how many classifiers it trains, at most. `skipped` has a reason for each part."""

    cells: int = 0
    skipped: Sequence[str] = ()
    runs: bool = True

    @classmethod
    def nothing(cls, *reasons: str) -> "Plan":
        return cls(0, reasons, runs=False)


def real_places(params: ExperimentSettings, scope: Scope) -> list[TrainingRun]:
    """A run on real patents only, for each classifier and ratio that a study covers."""
    classifiers = scope.classifiers or params.grid.classifiers
    pairs = product(classifiers, scope.ratios or params.grid.ratios[:1])
    return [TrainingRun(classifier=classifier, ratio=ratio) for classifier, ratio in pairs]


def places(params: ExperimentSettings, scope: Scope) -> list[TrainingRun]:
    """The same, once for each corpus."""
    return [
        replace(each, generator=generator, strategy=strategy)
        for each in real_places(params, scope)
        for generator in scope.generators or params.grid.generators
        for strategy in params.strategies(generator)
        if strategy in (*(scope.strategies or [strategy]), ALL_STRATEGIES)
    ]


def takes_steps(params: ExperimentSettings, classifier: str) -> bool:
    return classifier_kind(params.classifiers[classifier].kind).TAKES_STEPS
