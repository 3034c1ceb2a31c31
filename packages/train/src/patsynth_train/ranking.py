"""How well scores rank the true labels first, whatever the thresholds."""

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.settings import Metric


def average_precision(scores: Floats, truth: Bools, metric: Metric) -> float:
    """Over all decisions, or for macro F1 the mean over the labels that occur.

    It is scikit-learn's figure, for all labels at once: this runs for every variant in every round.
    """
    if not np.isfinite(scores).all():
        return float("nan")
    if metric == "micro_f1":
        scores, truth = scores.reshape(-1, 1), truth.reshape(-1, 1)
    order = np.argsort(-scores, axis=0)
    ranked, hits = (np.take_along_axis(each, order, axis=0) for each in (scores, truth))
    ranks = np.arange(len(hits))[:, None]
    # Equal scores all get the precision at the last of them.
    ends = np.where(np.diff(ranked, axis=0, append=-np.inf) != 0, ranks, len(hits))
    ends = np.minimum.accumulate(ends[::-1], axis=0)[::-1]
    precision = np.take_along_axis(hits.cumsum(axis=0) / (ranks + 1), ends, axis=0)
    positives = hits.sum(axis=0)
    by_label = (precision * hits).sum(axis=0) / np.maximum(1, positives)
    return float(by_label.sum() / max(1, np.count_nonzero(positives)))
