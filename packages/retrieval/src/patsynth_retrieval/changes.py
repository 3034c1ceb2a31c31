"""The change in a metric between two searches with the same queries."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy import stats

from patsynth_core.arrays import Floats, Integers

DRAWS = 10_000
# With fewer, resampling understates the noise, so no interval is claimed.
FEWEST_FAMILIES = 20
TOLERATED_LOSS = 0.01

Safety = Literal["safe", "not shown to be safe", "not safe"]


@dataclass(frozen=True)
class Change:
    """The mean over queries, with its 95% paired bootstrap interval over their families."""

    gain: float
    gain_low: float | None = None
    gain_high: float | None = None

    @classmethod
    def between(cls, before: Floats, after: Floats, families: Integers) -> "Change":
        gains = after - before
        _, family_of, sizes = np.unique(families, return_inverse=True, return_counts=True)
        if len(sizes) < FEWEST_FAMILIES:
            return cls(float(gains.mean()))
        if not gains.any():
            return cls(0.0, 0.0, 0.0)
        low, high = stats.bootstrap(
            (np.bincount(family_of, gains), sizes),
            lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
            paired=True,
            n_resamples=DRAWS,
            batch=200,
            method="percentile",
            rng=0,
        ).confidence_interval
        return cls(float(gains.mean()), float(low), float(high))

    @property
    def safety(self) -> Safety:
        """A change is safe only if its interval rules out any loss that matters."""
        if self.gain_low is None or self.gain_high is None:
            return "not shown to be safe"
        if self.gain_high < 0:
            return "not safe"
        return "safe" if self.gain_low > -TOLERATED_LOSS else "not shown to be safe"

    def __str__(self) -> str:
        if self.gain_low is None or self.gain_high is None:
            return f"{self.gain:+.3f}, too few queries for an interval"
        return f"{self.gain:+.3f}, 95% interval {self.gain_low:+.3f} to {self.gain_high:+.3f}"


def least_safe(changes: Iterable[Change | None]) -> Safety:
    return max((each.safety for each in changes if each), key=get_args(Safety).index)
