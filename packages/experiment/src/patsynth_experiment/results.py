"""What a training run chose and predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.executor import Arrays
from patsynth_experiment.runs import TrainingRun


@dataclass(frozen=True, kw_only=True)
class RoundResult:
    """What a run chose and predicted in one round. Every array is indexed by seed first.

    `weights` has one for the real patents and one for each source,
    and `variant` numbers the classifier's own settings.
    `collapsed` means that the classifier does no better than one that ignores the text.
    `scores` and `off_topic` are those of the tested patents. Earlier versions did not store them,
    nor the `validation_scores`.
    """

    run: TrainingRun = field(default_factory=TrainingRun)
    validation_f1: Floats
    validation_ap: Floats
    validation: Bools
    test: Bools
    weights: Floats
    variant: Integers
    collapsed: Bools
    scores: Floats = field(default_factory=lambda: np.zeros(0))
    validation_scores: Floats = field(default_factory=lambda: np.zeros(0))
    thresholds: Floats = field(default_factory=lambda: np.zeros(0))
    off_topic: Bools = field(default_factory=lambda: np.zeros(0, dtype=bool))

    @property
    def rank(self) -> float:
        """What candidates are compared by: their average precision on validation.

        F1 jumps with every patent that crosses a threshold, so among many candidates and few
        patents it picks the lucky one.
        """
        return float(self.validation_ap.mean())


STORED = [each.name for each in fields(RoundResult) if each.name != "run"]


@dataclass(frozen=True)
class Result:
    """One entry for each round. The last round makes the model that would be shipped."""

    rounds: Sequence[RoundResult]

    @property
    def run(self) -> TrainingRun:
        return self.rounds[-1].run

    @property
    def corpora(self) -> list[str]:
        """The generators whose corpora its rounds trained on, that of the last round first."""
        return list(dict.fromkeys(filter(None, (x.run.generator for x in reversed(self.rounds)))))

    @property
    def validation_f1(self) -> float:
        return float(self.rounds[-1].validation_f1.mean())

    @property
    def predicted(self) -> Bools:
        """By seed, tested patent and label. Each round predicts the patents that it held out."""
        return np.concatenate([each.test for each in self.rounds], axis=1)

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
        names = [name for name in STORED if f"{name}_0" in joined]
        return cls(
            [
                RoundResult(run=run, **{name: joined[f"{name}_{n}"] for name in names})
                for n in range(sum(name.startswith("test_") for name in joined))
            ]
        )
