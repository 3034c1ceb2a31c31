"""Early stopping."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor, nn

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.settings import Metric
from patsynth_train.ranking import average_precision
from patsynth_train.settings import FineTuningSettings
from patsynth_train.training_set import TrainingSet

Score = Callable[[], float]


def stopping_score(
    outputs: Callable[[Sequence[Document]], Floats],
    stopping: TrainingSet | None,
    settings: FineTuningSettings,
    metric: Metric,
) -> Score | None:
    """How good the network is now, always on the same patents. None if all epochs are to run."""
    if stopping is None or settings.patience is None or settings.epochs == 1:
        return None
    rows = np.random.default_rng(0).permutation(len(stopping.labels))[: settings.stopping_patents]
    documents, truth = [stopping.documents[row] for row in rows], stopping.labels[rows]
    return (lambda: average_precision(outputs(documents), truth, metric)) if truth.any() else None


class BestEpoch:
    """The trained weights at their best so far, kept off the device."""

    def __init__(self, parameters: Sequence[nn.Parameter]) -> None:
        self._parameters = parameters
        self._weights: list[Tensor] = []
        self.score, self.epoch = -np.inf, 0

    def consider(self, epoch: int, score: float) -> None:
        if score > self.score:
            self.score, self.epoch = score, epoch
            self._weights = [each.detach().to("cpu", copy=True) for each in self._parameters]

    def restore(self) -> None:
        for parameter, weights in zip(self._parameters, self._weights, strict=True):
            parameter.detach().copy_(weights)
