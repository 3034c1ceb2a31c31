"""Raw outputs as probabilities: a logistic curve per label, drawn toward the curve they share."""

from collections.abc import Iterable, Iterator

import numpy as np

from patsynth_core.arrays import Bools, Floats, sigmoid

# How hard a label's slope and intercept are pulled toward the shared ones, and those toward START.
PULL, SHARED_PULL = 1.0, 0.1
START = np.array([1.0, -3.0])
MOST_STEPS = 40
# The size of the last step. The error that it leaves is about its square.
CLOSE_ENOUGH, CLOSE_ENOUGH_TO_RANK = 0.01, 0.15


def fit_curves(outputs: Floats, truth: Bools) -> tuple[Floats, Floats]:
    """Each label's slope and intercept. One with few positives keeps nearly the shared curve."""
    return next(fit_similar_curves([outputs], truth, CLOSE_ENOUGH))


def fit_similar_curves(
    variants: Iterable[Floats], truth: Bools, last_step: float = CLOSE_ENOUGH_TO_RANK
) -> Iterator[tuple[Floats, Floats]]:
    """`fit_curves` for each variant's outputs, starting from where the one before ended.

    Newton's method on the penalised log loss. A general optimiser takes twenty times as long, and
    this runs for every variant in every round.
    """
    curves, y = np.tile(START, (truth.shape[1], 1)), truth.astype(np.float32)
    for outputs in variants:
        centre = outputs.mean()
        x = np.ascontiguousarray(outputs - centre, dtype=np.float32)
        x /= (spread := np.sqrt((x * x).mean()) or 1.0)
        for number in range(MOST_STEPS):
            step = _newton_target(curves, x, y) - curves
            size = np.abs(step).max(axis=1, keepdims=True)
            # A full step from far away can overshoot and swing back for ever.
            curves += step / np.maximum(1, size * (1 + number / 4) / 2)
            if size.max() < last_step:
                break
        slopes = np.maximum(curves[:, 0], 0.01) / spread
        yield slopes, curves[:, 1] - slopes * centre


def chances(outputs: Floats, slopes: Floats, intercepts: Floats) -> Floats:
    x, a, b = (each.astype(np.float32, copy=False) for each in (outputs, slopes, intercepts))
    return sigmoid(a * x + b)


def _newton_target(curves: Floats, x: Floats, y: Floats) -> Floats:
    slopes, intercepts = curves.T.astype(np.float32)
    chance = sigmoid(slopes * x + intercepts)
    error, bend = chance - y, chance * (1 - chance)
    bend_x = bend * x
    ones = np.ones(len(x), dtype=np.float32)
    totals = [ones @ (error * x), ones @ error, ones @ (bend_x * x), ones @ bend_x, ones @ bend]
    sums = np.array(totals, dtype=np.float64)
    gradient, (a, b, d) = sums[:2].T, sums[2:]
    hessian = np.array([[a, b], [b, d]]).T
    inverse = (np.array([[d + PULL, -b], [-b, a + PULL]]) / ((a + PULL) * (d + PULL) - b * b)).T
    own = np.einsum("lij,lj->li", inverse, np.einsum("lij,lj->li", hessian, curves) - gradient)
    # Each label ends at `own` plus a share of the shared curve, which in turn is their mean.
    system = (PULL * len(curves) + SHARED_PULL) * np.eye(2) - PULL**2 * inverse.sum(axis=0)
    shared = np.linalg.solve(system, PULL * own.sum(axis=0) + SHARED_PULL * START)
    return np.asarray(own + PULL * np.einsum("lij,j->li", inverse, shared))


def curve_errors(outputs: Floats, slopes: Floats, intercepts: Floats) -> Floats:
    """How unsure each label's fitted curve is, by Laplace's approximation.

    Where the curve gives the log odds z, the true ones are z + a z + b. A label's row holds the
    variance of a, the covariance of a and b, and the variance of b.
    """
    odds = slopes * outputs + intercepts
    chance = sigmoid(odds)
    bend, terms = chance * (1 - chance), np.stack([odds, np.ones_like(odds)], axis=-1)
    seen = np.einsum("nl,nli,nlj->lij", bend, terms, terms)
    # The pull acts on the slope and intercept of standardised outputs, which a and b move thus.
    moves = np.zeros((len(slopes), 2, 2))
    moves[:, 0, 0] = slopes * (outputs.std() or 1.0)
    moves[:, 1, 0], moves[:, 1, 1] = intercepts + slopes * outputs.mean(), 1
    covariance = np.linalg.inv(seen + PULL * moves.transpose(0, 2, 1) @ moves)
    return np.asarray(covariance[:, (0, 0, 1), (0, 1, 1)])
