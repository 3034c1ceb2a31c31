"""Tests on paired scores, and on correlations. A figure that is undefined is None."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # It imports `stats`, which takes a second, only when that is used.
from numpy.typing import ArrayLike

from patsynth_core.arrays import Floats
from patsynth_eval.significance import DRAWS, Z_95

FEWEST_POINTS = 4


@dataclass(frozen=True)
class Correlation:
    """Pearson's r has Fisher's 95% interval."""

    n: int
    pearson: float | None = None
    pearson_low: float | None = None
    pearson_high: float | None = None
    pearson_p: float | None = None
    spearman: float | None = None
    spearman_p: float | None = None


def correlate(x: ArrayLike, y: ArrayLike) -> Correlation:
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(x) < FEWEST_POINTS or not (np.ptp(x) and np.ptp(y)):
        return Correlation(len(x))
    linear = scipy.stats.pearsonr(x, y)
    figures = (linear.statistic, *linear.confidence_interval(), linear.pvalue)
    return Correlation(len(x), *map(float, (*figures, *scipy.stats.spearmanr(x, y))))


@dataclass(frozen=True, kw_only=True)
class CorrelationGap:
    difference: float
    difference_low: float
    difference_high: float
    fisher_z: float
    p: float


def compare_correlations(r1: float, n1: int, r2: float, n2: int) -> CorrelationGap:
    """For independent samples: Fisher's z, and Zou's (2007) 95% interval on r1 - r2."""
    centres = np.arctanh(np.clip([r1, r2], -1 + 1e-12, 1 - 1e-12))
    errors = 1 / np.sqrt([n1 - 3, n2 - 3])
    (low1, low2), (high1, high2) = (
        np.tanh(centres - Z_95 * errors),
        np.tanh(centres + Z_95 * errors),
    )
    z = float((centres[0] - centres[1]) / math.hypot(*errors))
    return CorrelationGap(
        difference=r1 - r2,
        difference_low=r1 - r2 - math.hypot(r1 - low1, high2 - r2),
        difference_high=r1 - r2 + math.hypot(high1 - r1, r2 - low2),
        fisher_z=z,
        p=float(2 * scipy.stats.norm.sf(abs(z))),
    )


@dataclass(frozen=True)
class PairedTests:
    """Two-sided p-values, and Cohen's d: the mean difference over its standard deviation."""

    t_p: float | None = None
    wilcoxon_p: float | None = None
    cohens_d: float | None = None


def paired_tests(differences: Floats) -> PairedTests:
    """Test whether the mean difference is 0. Differences that do not vary give no figures."""
    if np.ptp(differences) < 1e-12:
        return PairedTests()
    return PairedTests(
        float(scipy.stats.ttest_1samp(differences, 0).pvalue),
        float(scipy.stats.wilcoxon(differences).pvalue),
        float(differences.mean() / differences.std(ddof=1)),
    )


def label_interval(differences: Floats) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean, from one paired difference for each label."""
    if len(differences) < 2:
        return -1.0, 1.0
    low, high = scipy.stats.bootstrap(
        (differences,), np.mean, n_resamples=DRAWS, batch=1000, method="percentile", rng=0
    ).confidence_interval
    return float(low), float(high)


def corrected(p_values: Sequence[float | None]) -> list[tuple[float | None, float | None]]:
    """Correct each p-value in two ways: by Bonferroni, and by Benjamini and Hochberg."""
    known = [p for p in p_values if p is not None]
    by_rank = iter(scipy.stats.false_discovery_control(known).tolist() if known else [])
    return [
        (None, None) if p is None else (min(1, p * len(known)), next(by_rank)) for p in p_values
    ]
