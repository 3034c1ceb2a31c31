"""Paired bootstrap intervals on F1, over test families and seeds."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.settings import Metric
from patsynth_eval.metrics import f1_from_counts

DRAWS, INTERVAL_DRAWS, ERROR_DRAWS = 10_000, 2000, 1000
Z_95, Z_POWER = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)
CELLS_AT_ONCE = 4_000_000
# With fewer, resampling understates the noise, so no interval is claimed.
FEWEST_FAMILIES = 20

Verdict = Literal["helped", "hurt", "inconclusive"]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`gain` is one F1 minus another, with its 95% interval."""

    gain: float
    gain_low: float
    gain_high: float

    @property
    def verdict(self) -> Verdict:
        return "helped" if self.gain_low > 0 else "hurt" if self.gain_high < 0 else "inconclusive"

    @property
    def smallest_detectable_gain(self) -> float:
        """The true gain that an interval this wide finds four times in five."""
        return (self.gain_high - self.gain_low) / 2 * (Z_95 + Z_POWER) / Z_95


def _family_counts(truth: Bools, predicted: Bools, families: Integers, metric: Metric) -> Floats:
    """Hits, and predictions plus positives, by family, seed and label. Micro F1 pools labels."""
    by_document = np.stack([predicted & truth, predicted.astype(np.int8) + truth])
    if metric == "micro_f1":
        by_document = by_document.sum(axis=3, keepdims=True)
    by_document = np.moveaxis(by_document, 2, 0)
    distinct, family_of = np.unique(families, return_inverse=True)
    counts = np.zeros((len(distinct), *by_document.shape[1:]))
    np.add.at(counts, family_of, by_document)
    return counts


def _f1_by_seed(counts: Floats, times: Floats) -> Floats:
    """By draw and seed, where each draw counts each family so many `times`."""
    sums = np.tensordot(times, counts, axes=1)
    return np.asarray(f1_from_counts(sums[:, 0], sums[:, 1]).mean(axis=2))


def _draws(counts: Floats, draws: int) -> Floats:
    """The mean F1 in each draw. Every system gets the same families and seeds, which pairs them."""
    random = np.random.default_rng(0)
    families, _, seeds, labels = counts.shape
    step = max(1, CELLS_AT_ONCE // max(families, 2 * seeds * labels))
    means = []
    for start in range(0, draws, step):
        size = min(step, draws - start)
        picks = random.integers(families, size=(size, families))
        picks += families * np.arange(size)[:, None]
        times = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        f1 = _f1_by_seed(counts, times.astype(float))
        means.append(np.take_along_axis(f1, random.integers(seeds, size=f1.shape), 1).mean(axis=1))
    return np.concatenate(means)


def share_interval(share: float, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    if not trials:
        return 0.0, 1.0
    pull = Z_95**2 / trials
    reach = Z_95 * (share * (1 - share) / trials + pull / (4 * trials)) ** 0.5
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(0.0, low), min(1.0, high)


def micro_f1_interval(truth: Bools, predicted: Bools, families: Integers) -> tuple[float, float]:
    """The 95% interval by the bootstrap, or by Wilson's formula if few families have labels."""
    counts = _family_counts(truth, predicted, families, "micro_f1")
    if (telling := int(counts[:, 1].any(axis=(1, 2)).sum())) < FEWEST_FAMILIES:
        return share_interval(float(_f1_by_seed(counts, np.ones((1, len(counts)))).mean()), telling)
    low, high = np.percentile(_draws(counts, INTERVAL_DRAWS), [2.5, 97.5])
    return float(low), float(high)


def compare(
    truth: Bools,
    control: Bools,
    treated: Bools,
    families: Integers,
    metric: Metric = "micro_f1",
    *,
    draws: int = DRAWS,
) -> Comparison:
    """`treated` minus `control`. Both are indexed by seed, document and label."""
    before, after = (_family_counts(truth, each, families, metric) for each in (control, treated))
    once = np.ones((1, len(before)))
    gain = _f1_by_seed(after, once).mean() - _f1_by_seed(before, once).mean()
    low, high = -1.0, 1.0
    if len(before) >= FEWEST_FAMILIES:
        low, high = np.percentile(_draws(after, draws) - _draws(before, draws), [2.5, 97.5])
    return Comparison(gain=float(gain), gain_low=float(low), gain_high=float(high))


def standard_error(
    truth: Bools, control: Bools, treated: Bools, families: Integers, metric: Metric
) -> float:
    """The standard error of `treated` minus `control`, from the same paired draws."""
    before, after = (_family_counts(truth, each, families, metric) for each in (control, treated))
    if len(before) < FEWEST_FAMILIES:
        return 1.0
    return float((_draws(after, ERROR_DRAWS) - _draws(before, ERROR_DRAWS)).std())
