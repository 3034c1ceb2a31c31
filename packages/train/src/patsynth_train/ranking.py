"""How well scores rank the true labels first, whatever the thresholds."""

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.settings import Metric


def average_precision(scores: Floats, truth: Bools, metric: Metric) -> float:
    """The average precision over all decisions, or for macro F1 its mean over the labels.

    It is scikit-learn's figure, in a tenth of the time: this runs for every variant in every round.
    """
    if not np.isfinite(scores).all():
        return float("nan")
    if metric == "micro_f1":
        return _average_precision(scores.ravel(), truth.ravel())
    occurring = np.flatnonzero(truth.any(axis=0))
    by_label = [_average_precision(scores[:, each], truth[:, each]) for each in occurring]
    return sum(by_label) / max(1, len(by_label))


def _average_precision(scores: Floats, truth: Bools) -> float:
    """The mean precision at each true one's score. Equal scores all count as ahead of it."""
    hits = np.sort(scores[truth])
    ahead, true = (len(each) - np.searchsorted(each, hits) for each in (np.sort(scores), hits))
    return float((true / ahead).sum() / max(1, len(hits)))
