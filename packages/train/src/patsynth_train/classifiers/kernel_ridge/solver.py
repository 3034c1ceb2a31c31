"""Weighted kernel ridge regression, exact for a few thousand rows and bounded in memory beyond."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patsynth_core.arrays import Floats, Integers
from patsynth_train.classifiers.kernel_ridge.features import Features
from patsynth_train.linear import solve_positive

MOST_SUPPORT_ROWS = 4000
ROWS_AT_ONCE = 2048

Terms = tuple[Floats, Floats]


def embedding_kernel(rows: Floats, support: Floats, gamma: float) -> Floats:
    return np.asarray(np.exp(gamma * (rows @ support.T - 1)))


def kernel_terms(rows: Features, support: Features, gamma: float) -> Terms:
    words = (rows.words @ support.words.T).toarray()
    return embedding_kernel(rows.embeddings, support.embeddings, gamma), words


@dataclass(frozen=True)
class Kernel:
    """The rows of a fit, whose terms serve every fit that differs only in its weights."""

    rows: Features
    gamma: float

    @cached_property
    def terms(self) -> Terms:
        return kernel_terms(self.rows, self.rows, self.gamma)


def solve(
    kernel: Kernel,
    targets: Floats,
    weights: Floats,
    *,
    tfidf_weights: Sequence[float],
    penalties: Sequence[float],
) -> tuple[Integers, Floats]:
    """The support rows, and their coefficients by TF-IDF weight, penalty, row and label."""
    rows = kernel.rows
    if len(rows) <= MOST_SUPPORT_ROWS:
        meaning, words = kernel.terms
        exact = [
            [_exact(meaning + share * words, targets, weights, each) for each in penalties]
            for share in tfidf_weights
        ]
        return np.arange(len(rows)), np.array(exact, dtype=np.float32)
    support = heaviest(weights, MOST_SUPPORT_ROWS)
    bounded = [
        _on_support(rows, rows[support], targets, weights, kernel.gamma, share, penalties)
        for share in tfidf_weights
    ]
    return support, np.array(bounded, dtype=np.float32)


def heaviest(weights: Floats, count: int) -> Integers:
    """The rows with the highest weights. Among equals, chance decides."""
    shuffled = np.random.default_rng(0).permutation(len(weights))
    return np.asarray(shuffled[np.argsort(-weights[shuffled], kind="stable")][:count])


def _exact(kernel: Floats, targets: Floats, weights: Floats, penalty: float) -> Floats:
    kernel[np.diag_indices_from(kernel)] += penalty / weights
    return solve_positive(kernel, targets)


def _on_support(
    rows: Features,
    support: Features,
    targets: Floats,
    weights: Floats,
    gamma: float,
    tfidf_weight: float,
    penalties: Sequence[float],
) -> list[Floats]:
    """Every row counts in the loss, but only the support rows get a coefficient (Nyström)."""

    def kernel(block: Features) -> Floats:
        meaning, words = kernel_terms(block, support, gamma)
        return (meaning + tfidf_weight * words).astype(np.float64)

    gram = np.zeros((len(support), len(support)))
    moments = np.zeros((len(support), targets.shape[1]))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        root = np.sqrt(weights[block, None])
        scaled = kernel(rows[block]) * root
        gram += scaled.T @ scaled
        moments += scaled.T @ (targets[block] * root)
    # The jitter keeps the system positive definite when support rows are alike.
    smoothness = kernel(support) + 1e-3 * np.eye(len(support))
    return [solve_positive(gram + penalty * smoothness, moments) for penalty in penalties]
