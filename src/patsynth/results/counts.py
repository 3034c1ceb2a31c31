"""How many patents have a label, with a 95% interval.

A file's total is the sum of its probabilities, corrected by their error on a fair sample. A part
of the file, such as a year, has only the model's own interval.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtri

from patsynth_core.arrays import Bools, Floats, Integers

TAIL = 0.025
# Scores have four decimals, so two bytes hold one exactly.
CERTAIN = 10_000
# The standard deviation of the log odds that one applicant's patents share and the model misses.
APPLICANT_EFFECT = 1.0
WIDEST_BETA = 0.05
# A label that n patents never had may then have a share of 2.5 / n, as with Jeffreys's interval.
UNSEEN_SKEW = 0.65


class Count(NamedTuple):
    """`listed` patents were given the label. The rest is None where nothing can be promised."""

    listed: int
    estimate: int | None = None
    low: int | None = None
    high: int | None = None

    @property
    def size(self) -> int:
        return self.listed if self.estimate is None else self.estimate

    @property
    def figures(self) -> list[int | None]:
        return [self.estimate, self.low, self.high, self.listed]

    @property
    def interval(self) -> str:
        return "" if self.estimate is None else f"{self.low:,} to {self.high:,}"


def corrected_total(chances: Integers, errors: Floats) -> tuple[float, float, float]:
    """Estimate how many patents have a label, with the ends of an interval.

    `chances` are in parts of `CERTAIN`, and `errors` are those of a fair sample. The estimate is
    prediction-powered inference (Angelopoulos et al., 2023). The interval is a score interval, as
    Wilson's is: toward each end the variance grows by the errors' skew. A little is added to
    that skew, so that a label which the sample never saw still has room.
    """
    certain, undecided = int((chances == CERTAIN).sum()), chances[is_open(chances)] / CERTAIN
    if not len(undecided):
        return certain, certain, certain
    share = float(np.clip(undecided.mean() + errors.mean(), 0, 1))
    centred = errors - errors.mean()
    squares, cubes = (centred**2).sum(), (centred**3).sum()
    variance = max(squares / (len(errors) - 1), float((undecided * (1 - undecided)).mean()) / 2)
    scale = ndtri(TAIL) ** 2 * (1 / len(errors) + 1 / len(undecided))
    tilts = scale / 2 * (UNSEEN_SKEW + np.array([-cubes, cubes])) / (squares + 1)
    below, above = tilts + np.sqrt(tilts**2 + scale * variance)
    shares = np.clip([share, share - below, share + above], 0, 1)
    estimate, low, high = (certain + shares * len(undecided)).tolist()
    return estimate, low, high


def shifted_to(chances: Integers, total: float) -> Integers:
    """Move the log odds of all undecided patents alike, until the chances add up to `total`."""
    if not (times := np.bincount(chances, minlength=CERTAIN + 1))[1:-1].any():
        return chances
    odds = logit(np.arange(1, CERTAIN) / CERTAIN)
    wanted = np.clip(total - times[-1], 0.25, times[1:-1].sum() - 0.25)
    from scipy.optimize import brentq

    shift = brentq(lambda by: times[1:-1] @ expit(odds + by) - wanted, -40, 40)
    moved = (expit(odds + shift) * CERTAIN).round().clip(1, CERTAIN - 1)
    return np.concatenate([[0], moved, [CERTAIN]]).astype(chances.dtype)[chances]


def is_open(chances: Integers) -> Bools:
    return (chances > 0) & (chances < CERTAIN)


def sums_of(chances: Floats) -> Floats:
    """All that `counts_of` needs of these patents, label by label. Those of two sets add up."""
    undecided = (chances > 0) & (chances < 1)
    noise = chances * (1 - chances)
    odds = logit(np.where(undecided, chances, 0.5))
    parts = (chances == 1, undecided, chances * undecided, noise, noise * odds, noise**2)
    return np.array([part.sum(axis=0, dtype=np.float64) for part in parts])


def counts_of(listed: Integers, sums: Floats, errors: Floats, effect: float = 0) -> list[Count]:
    """One for each label. `errors` are its `curve_errors`, or NaN if it can have no estimate.

    The variance is that of the patents' own luck, plus the curve's by the delta method, plus that
    of an `effect` which they share. A beta distribution with this variance gives the interval,
    which so stays between none and all of the undecided patents.
    """
    certain, undecided, expected, noise, tilt, squares = sums
    curve = (np.stack([tilt**2, 2 * tilt * noise, noise**2], axis=1) * errors).sum(axis=1)
    variance = noise + np.nan_to_num(curve) + effect**2 * (noise**2 - squares)
    share = np.where(undecided > 0, expected / np.maximum(undecided, 1), 0.5)
    widest = share * (1 - share) * undecided**2
    weight = np.maximum(widest / np.maximum(variance, 1e-12) - 1, WIDEST_BETA)
    low, high = (
        undecided * betaincinv(share * weight, (1 - share) * weight, tail)
        for tail in (TAIL, 1 - TAIL)
    )
    estimate = expected.round()
    ends = np.floor(np.fmin(low, estimate)), np.ceil(np.fmax(high, estimate))
    figures = (certain + np.array([estimate, *ends])).astype(int).T.tolist()
    return [
        Count(int(given), *(() if is_unknown else row))
        for given, row, is_unknown in zip(listed, figures, np.isnan(curve), strict=True)
    ]
