"""Distances between two sets of embeddings."""

import warnings

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning

from patsynth_core.arrays import Floats

ROWS_AT_ONCE = 2048
ROWS_FOR_BANDWIDTH = 1000
MAUVE_SCALE, MAUVE_VARIANCE, ROWS_PER_CLUSTER = 5, 0.9, 10


def median_gamma(rows: Floats) -> float:
    """The Gaussian kernel's sharpness: one over the median squared distance."""
    return float(1 / (np.median(pdist(rows[:ROWS_FOR_BANDWIDTH], "sqeuclidean")) or 1))


def _kernel_sum(left: Floats, right: Floats, gamma: float) -> float:
    total, right_norms = 0.0, (right**2).sum(axis=1)
    for top in range(0, len(left), ROWS_AT_ONCE):
        rows = left[top : top + ROWS_AT_ONCE]
        norms = (rows**2).sum(axis=1, keepdims=True)
        # Against itself, a set needs only the blocks from the diagonal on.
        for start in range(top if left is right else 0, len(right), ROWS_AT_ONCE):
            columns = slice(start, start + ROWS_AT_ONCE)
            block = (2 * gamma * rows) @ right[columns].T
            block -= gamma * norms
            block -= gamma * right_norms[columns]
            times = 2 if left is right and start > top else 1
            total += times * float(np.exp(block, out=block).sum(dtype=np.float64))
    return total


def squared_mmd(real: Floats, other: Floats, gamma: float) -> float:
    """The unbiased estimate (Gretton et al., 2012), which scatters around 0 for equal sources."""
    within = sum(
        (_kernel_sum(rows, rows, gamma) - len(rows)) / (len(rows) * (len(rows) - 1))
        for rows in (real, other)
    )
    return within - 2 * _kernel_sum(real, other, gamma) / (len(real) * len(other))


def frechet_distance(real: Floats, other: Floats) -> float:
    """The squared Fréchet distance, as in FID. It allows covariances that are singular."""
    means = [rows.mean(axis=0, dtype=np.float64) for rows in (real, other)]
    left, right = (
        np.linalg.qr(rows - mean, mode="r") / np.sqrt(len(rows) - 1)
        for rows, mean in zip((real, other), means, strict=True)
    )
    spread = (left**2).sum() + (right**2).sum() - 2 * np.linalg.norm(left @ right.T, "nuc")
    return float(((means[0] - means[1]) ** 2).sum() + spread)


def centroid_cosine(real: Floats, other: Floats) -> float:
    left, right = real.mean(axis=0), other.mean(axis=0)
    return float(left @ right / (np.linalg.norm(left) * np.linalg.norm(right)))


def mauve(real: Floats, other: Floats) -> float:
    """Pillutla et al. (2021): cluster both sets together, and compare their histograms."""
    reduced = PCA(MAUVE_VARIANCE).fit_transform(np.concatenate([real, other]))
    count = max(2, min(len(real), len(other)) // ROWS_PER_CLUSTER)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(count, n_init=5, random_state=0).fit_predict(reduced)
    p, q = (np.bincount(each, minlength=count) for each in np.split(clusters, [len(real)]))
    return frontier_area(p / p.sum(), q / q.sum())


def frontier_area(p: Floats, q: Floats) -> float:
    """The area under the divergence curve of two histograms: 1 if they are equal."""
    shares = np.linspace(0, 1, 1001)[1:-1, None]
    mixtures = shares * p + (1 - shares) * q

    def closeness(histogram: Floats) -> Floats:
        used = histogram > 0
        divergences = np.log(histogram[used] / mixtures[:, used]) @ histogram[used]
        return np.asarray(np.exp(-MAUVE_SCALE * divergences))

    return float(np.trapezoid([1, *closeness(q), 0], [0, *closeness(p), 1]))
