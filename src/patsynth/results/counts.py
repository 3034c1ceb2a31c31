"""How many patents have a label: the sum of their probabilities, with a 95% interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, logit

from patsynth_core.arrays import Floats, Integers

TAIL = 0.025
# The standard deviation of the log odds that one applicant's patents share and the model misses.
APPLICANT_EFFECT = 1.0
WIDEST_BETA = 0.05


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


def sums_of(chances: Floats) -> Floats:
    """All that `counts_of` needs of these patents, label by label. Those of two sets add up."""
    is_open = (chances > 0) & (chances < 1)
    noise = chances * (1 - chances)
    odds = logit(np.where(is_open, chances, 0.5))
    parts = (chances == 1, is_open, chances * is_open, noise, noise * odds, noise**2)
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
