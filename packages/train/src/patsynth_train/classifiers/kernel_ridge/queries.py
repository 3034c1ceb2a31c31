"""The labels' search queries as evidence, which a fit weighs and then corrects."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Bools, Floats
from patsynth_train.classifiers.kernel_ridge.features import Features
from patsynth_train.classifiers.kernel_ridge.solver import Kernel, heaviest
from patsynth_train.linear import solve_positive

# A query finds too few, so a hit counts less than a text's likeness to the hits.
HIT_SHARE, LIKENESS_SHARE, LIKENESS_PENALTY = 0.25, 0.55, 2.0
MOST_PATENTS, MOST_WEIGHING_ROWS = 4000, 1500
TFIDF_WEIGHT, PENALTY = 0.3, 0.5
# How firmly the weight of all queries is held to 1, and each label's own to that of all.
PULL_ON_ALL, PULL_ON_EACH = 0.3, 0.5


@dataclass(frozen=True)
class QueryEvidence:
    """A linear function of a text's embedding, its words, and the queries that it matches."""

    linear: Floats
    word_weights: Floats
    hit_weights: Floats

    @classmethod
    def of_patents(cls, patents: Features, has_query: Bools) -> "QueryEvidence":
        """Fit a ridge to the hits among real patents. It sees no label."""
        gram = patents.plain @ patents.plain.T + (patents.words @ patents.words.T).toarray()
        gram[np.diag_indices_from(gram)] += LIKENESS_PENALTY
        solved = LIKENESS_SHARE * solve_positive(gram, patents.hits.toarray())
        shares = np.float32(HIT_SHARE) * has_query
        return cls(patents.plain.T @ solved, patents.words.T @ solved, shares)

    @property
    def trust(self) -> Floats:
        """For each label, from 0 where its query counts for nothing to 1 where it counts fully."""
        return (self.hit_weights / HIT_SHARE).clip(max=1)

    def outputs(self, rows: Features) -> Floats:
        hits = (rows.hits @ sparse.diags(self.hit_weights)).toarray()
        return np.asarray(rows.plain @ self.linear + rows.words @ self.word_weights + hits)

    def weighed_on(self, kernel: Kernel, targets: Floats, weights: Floats) -> "QueryEvidence":
        """Scale each label's evidence by how much it explains that a ridge cannot.

        This is generalised least squares, which in effect leaves each row out in turn. A query
        that does not fit the labels gets a weight near 0.
        """
        if len(weights) > MOST_WEIGHING_ROWS:
            chosen = heaviest(weights, MOST_WEIGHING_ROWS)
            kernel = Kernel(kernel.rows[chosen], kernel.gamma)
            targets, weights = targets[chosen], weights[chosen]
        evidence, (meaning, words) = self.outputs(kernel.rows), kernel.terms
        system = meaning + TFIDF_WEIGHT * words + np.diag(PENALTY / weights)
        whitened = solve_positive(system, evidence)
        explained, total = (whitened * targets).sum(axis=0), (whitened * evidence).sum(axis=0)
        of_all = (explained.sum() + PULL_ON_ALL) / (total.sum() + PULL_ON_ALL)
        each = np.maximum(0, (explained + PULL_ON_EACH * of_all) / (total + PULL_ON_EACH))
        return QueryEvidence(each * self.linear, each * self.word_weights, each * self.hit_weights)
