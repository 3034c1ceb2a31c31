"""What a document is worth to a query, and which documents a query may not find."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_retrieval.ranking import Scores
from patsynth_retrieval.settings import RelevanceSettings


def label_overlap(queries: Bools, documents: Bools, settings: RelevanceSettings) -> Scores:
    """The Jaccard similarity of two label sets, or 1, where it reaches the threshold."""
    asked = queries.astype(np.float32)
    # A query without labels shares none, whatever it is divided by.
    sizes = np.maximum(asked.sum(axis=1, keepdims=True), 1)

    def gains(rows: slice, some: Integers) -> Floats:
        labels = documents[some].astype(np.float32)
        overlap: Floats = asked[rows] @ labels.T
        union = sizes[rows] + labels.sum(axis=1)
        union -= overlap
        overlap /= union
        relevant = overlap >= settings.threshold
        if settings.gains == "binary":
            return relevant.astype(np.float32)
        overlap *= relevant
        return overlap

    return gains


def graded(grades: sparse.csr_matrix) -> Scores:
    """`grades` is indexed by document and query."""
    return lambda rows, some: grades[some][:, rows].T.toarray().astype(np.float32)


def relatives(
    documents: Sequence[Document], queries: Sequence[Document], family_of: Mapping[str, int]
) -> sparse.csr_matrix:
    """Mark, by document and query, those of one family. A synthetic one has its sources'."""
    families = max(family_of.values()) + 1

    def membership(some: Sequence[Document]) -> sparse.csr_matrix:
        links = [
            (row, family_of[source])
            for row, each in enumerate(some)
            for source in (each.source_ids if isinstance(each, SyntheticDocument) else (each.id,))
            if source in family_of
        ]
        ends = np.array(links, dtype=int).reshape(-1, 2).T
        return sparse.csr_matrix((np.ones(len(links), bool), tuple(ends)), (len(some), families))

    return membership(documents) @ membership(queries).T
