"""Patents pooled into centres, none of which stands for one of them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.near_copies import family_groups

FAMILIES_PER_CENTRE, FAMILIES_PER_WORD = 5, 10
# Patents with this TF-IDF cosine count as one, or ten versions of a patent would pass for ten.
SAME_FAMILY = 0.8
# No centre comes closer to any patent.
HIGHEST_COSINE = 0.9


@dataclass(frozen=True)
class PatentClusters:
    """Real patents, each with its embedding and its family's number."""

    patents: Sequence[Document]
    vectors: Floats
    families: Integers
    is_labelled: Bools

    @classmethod
    def of(
        cls, patents: Sequence[Document], labelled: Collection[str], embed: Embed
    ) -> "PatentClusters":
        families = family_groups(patents, SAME_FAMILY)
        is_labelled = np.isin(families, families[np.array([x.id in labelled for x in patents])])
        return cls(patents, embed([each.text for each in patents]), families, is_labelled)

    def only(self, chosen: Bools) -> "PatentClusters":
        patents = [self.patents[row] for row in np.flatnonzero(chosen).tolist()]
        return PatentClusters(
            patents, self.vectors[chosen], self.families[chosen], self.is_labelled[chosen]
        )

    @cached_property
    def _members(self) -> sparse.csr_matrix:
        """A row for each family, which averages its patents."""
        rows = np.unique(self.families, return_inverse=True)[1]
        shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
        shape = (rows.max(initial=-1) + 1, len(rows))
        return sparse.csr_matrix((shares, (rows, np.arange(len(rows)))), shape)

    def shared(self, words: sparse.csr_matrix) -> Bools:
        """Which columns of a matrix, with a row for each patent, enough families have."""
        return np.asarray((self._members @ words).getnnz(axis=0) >= FAMILIES_PER_WORD)

    @cached_property
    def _groups(self) -> tuple[list[Integers], list[Integers]]:
        """The labelled families in groups, and the others.

        No family is in two, or the difference between two centres could give it away.
        """
        means, labelled = self._members @ self.vectors, self._members @ self.is_labelled > 0
        first, second = (_grouped(means, free, self.vectors) for free in (labelled, ~labelled))
        return list(first), list(second)

    def _centres(self, groups: Sequence[Integers]) -> Floats:
        means = self._members @ self.vectors
        centres = [_centre(means[group]) for group in groups]
        return np.array(centres, dtype=np.float32).reshape(-1, self.vectors.shape[1])

    def labelled_centres(self) -> Floats:
        return self._centres(self._groups[0])

    def centres(self) -> Floats:
        return self._centres([*self._groups[0], *self._groups[1]])


def _centre(vectors: Floats) -> Floats:
    return np.asarray(normalize(vectors.mean(axis=0, keepdims=True))[0])


def _grouped(means: Floats, available: Bools, patents: Floats) -> Iterator[Integers]:
    """Each remaining family, the outlying ones first, with its nearest others (microaggregation).

    A group grows until its centre is far enough from every patent. What is left over is left out.
    """
    free = available.copy()
    for seed in np.argsort(means @ means.sum(axis=0), kind="stable"):
        if not free[seed]:
            continue
        rest = np.flatnonzero(free)
        nearest = rest[np.argsort(-(means @ means[seed])[rest], kind="stable")]
        size = FAMILIES_PER_CENTRE
        while size <= len(nearest):
            if (patents @ _centre(means[nearest[:size]])).max() <= HIGHEST_COSINE:
                free[nearest[:size]] = False
                yield nearest[:size]
                break
            size += size // 2
