"""Patents of the export that belong to no label, told from the labelled ones by the export itself.

A first ridge sets the labelled patents against all unlabelled ones, and so finds those that are
surely outliers and those that are surely not. A second learns from these (two-step PU learning).
"""

from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_train.linear import solve_positive
from patsynth_train.neighbours import smoothed

NEIGHBOURS, NEIGHBOUR_SHARE = 10, 0.5
FOLDS = 5
FEWEST_FAMILIES, SMALLEST_POOL = 40, 100
FIRST_PENALTY, SECOND_PENALTY = 0.01, 0.003
# Quantiles of the labelled patents' first scores: below one is an outlier, above the other is not.
SURELY_OUT, SURELY_IN = 0.05, 0.3
STANDARD_ERRORS = 3
# A patent as near to a label's name as this share of the labelled ones are at most is spared.
NAMED = 0.5


@dataclass(frozen=True, kw_only=True)
class OutlierDetector:
    """Marks the patents that are like the export's outliers.

    `direction` weighs an embedding that was moved toward its neighbours among `patents`.

    A patent that comes within `named` of one of the label `names` is never an outlier: it may be
    from a part of the taxonomy that nobody has labelled yet.
    """

    patents: Floats
    direction: Floats
    cut: float
    names: Floats
    named: float

    def scores(self, embeddings: Floats) -> Floats:
        return np.asarray(_smoothed(embeddings, self.patents) @ self.direction)

    def marks(self, embeddings: Floats) -> Bools:
        is_named = (embeddings @ self.names.T).max(axis=1) >= self.named
        return np.asarray((self.scores(embeddings) < self.cut) & ~is_named)


def _smoothed(embeddings: Floats, patents: Floats) -> Floats:
    return smoothed(embeddings, patents, NEIGHBOURS, NEIGHBOUR_SHARE)


class OutlierLearner:
    """Fits detectors. `patents` are embeddings: first the `labelled` ones, then the pool."""

    def __init__(self, patents: Floats, labelled: int, names: Floats) -> None:
        self._patents, self._names = patents, names
        self._labelled, self._pool = np.split(_smoothed(patents, patents), [labelled])
        self._nearest_name = (patents @ names.T).max(axis=1)

    def fit(
        self, relevant: Bools, irrelevant: Bools, families: Integers, share: float
    ) -> OutlierDetector | None:
        """None unless the export shows outliers. Else about `share` of relevant ones are marked.

        The arguments have an entry for each labelled patent. One that is neither is held out.
        """
        ours, refused, pool = self._labelled[relevant], self._labelled[irrelevant], self._pool
        distinct, numbers = np.unique(families[relevant], return_inverse=True)
        if not share or len(distinct) < FEWEST_FAMILIES:
            return None
        own_folds, pool_folds = numbers % FOLDS, np.arange(len(pool)) % FOLDS
        own_scores, pool_scores = _held_out(ours, own_folds, pool, pool_folds, FIRST_PENALTY)
        named = float(np.quantile(self._nearest_name[: len(relevant)][relevant], NAMED))
        is_named = self._nearest_name[len(relevant) :] >= named
        is_out = (pool_scores < np.quantile(own_scores, SURELY_OUT)) & ~is_named
        variance = SURELY_OUT * (1 - SURELY_OUT) * (1 / len(distinct) + 1 / len(pool))
        if is_out.mean() < SURELY_OUT + STANDARD_ERRORS * np.sqrt(variance):
            return None
        is_in = pool_scores > np.quantile(own_scores, SURELY_IN)
        inside, outside = np.vstack([ours, pool[is_in]]), np.vstack([refused, pool[is_out]])
        folds = np.append(own_folds, pool_folds[is_in]), np.arange(len(outside)) % FOLDS
        scores, _ = _held_out(inside, folds[0], outside, folds[1], SECOND_PENALTY)
        direction, middle = _ridge(_moments(inside), _moments(outside), SECOND_PENALTY)
        return OutlierDetector(
            patents=self._patents,
            direction=direction.astype(np.float32),
            cut=float(np.quantile(scores[: len(ours)], share, method="weibull") + middle),
            names=self._names,
            named=named,
        )


def _moments(rows: Floats) -> Floats:
    """Sums of products, with a last column of ones that holds the sums and the count."""
    padded = np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
    return np.asarray(padded.T @ padded)


def _ridge(inside: Floats, outside: Floats, penalty: float) -> tuple[Floats, float]:
    """From both sides' moments, weighed alike: the direction, and the score between them."""
    inside, outside = inside / inside[-1, -1], outside / outside[-1, -1]
    system = (inside + outside) / 2 + penalty * np.eye(len(inside), dtype=np.float32)
    solved = solve_positive(system, (inside[-1] - outside[-1]) / 2)
    return solved[:-1], -float(solved[-1])


def _held_out(
    inside: Floats, inside_folds: Integers, outside: Floats, outside_folds: Integers, penalty: float
) -> tuple[Floats, Floats]:
    """Each row's score from a ridge that was fitted without its fold."""
    sides = (inside, inside_folds), (outside, outside_folds)
    parts = [[_moments(rows[folds == fold]) for fold in range(FOLDS)] for rows, folds in sides]
    wholes, scores = [np.sum(each, axis=0) for each in parts], [np.zeros(len(x)) for x, _ in sides]
    for fold in range(FOLDS):
        direction, middle = _ridge(wholes[0] - parts[0][fold], wholes[1] - parts[1][fold], penalty)
        for found, (rows, folds) in zip(scores, sides, strict=True):
            found[folds == fold] = rows[folds == fold] @ direction - middle
    return scores[0], scores[1]
