"""What more labelled patents would add, from how much is lost without half of today's."""

from collections.abc import Sequence
from math import log

import numpy as np

from patsynth_core.documents import Document
from patsynth_train.ranker import Ranker
from patsynth_train.ranking import average_precision
from patsynth_train.thresholds import DecisionRule

FEWEST_FAIR = 40


def likely_gain(
    ranker: Ranker, labelled: Sequence[Document], folds: Sequence[str], more: int
) -> float | None:
    """Estimate the micro F1 that `more` labels would add, or None if too few can tell.

    F1 rises about equally with each doubling. Average precision stands in for it: the two rise
    alike, and it is the steadier.
    """
    taxonomy, is_fair = ranker.taxonomy, np.array([each.is_fair for each in labelled], dtype=bool)
    truth, asked = taxonomy.matrix(labelled), taxonomy.asked(labelled)
    if is_fair.sum() < FEWEST_FAIR or not truth[is_fair].any():
        return None

    def precision(part: slice) -> float:
        outputs = ranker.held_out(labelled, folds, lambda others: others[part])
        scores = DecisionRule.tuned(outputs, truth, "micro_f1").scores(outputs, taxonomy) * asked
        return average_precision(scores[is_fair], truth[is_fair], "micro_f1")

    halves = np.mean([precision(slice(start, None, 2)) for start in (0, 1)])
    per_doubling = precision(slice(None)) - halves
    return max(0.0, float(per_doubling) * log(1 + more / len(labelled), 2))
