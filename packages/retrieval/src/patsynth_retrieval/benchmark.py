"""Queries, the documents that an index may hold, and what is relevant."""

from collections.abc import Mapping, Sequence

import numpy as np

from patsynth_core.arrays import Integers
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embed
from patsynth_core.taxonomy import Taxonomy
from patsynth_retrieval.changes import Change
from patsynth_retrieval.metrics import DEPTH, Scored, score
from patsynth_retrieval.ranking import NO_HIT, Scores, search
from patsynth_retrieval.relevance import label_overlap, relatives
from patsynth_retrieval.retrievers import Retriever, retriever_for
from patsynth_retrieval.settings import RelevanceSettings


class Benchmark:
    """Queries, documents and their relevance. A query's own family is never a hit or relevant."""

    def __init__(
        self,
        queries: Sequence[Document],
        documents: Sequence[Document],
        family_of: Mapping[str, int],
        gains: Scores,
    ) -> None:
        self.queries, self.documents, self._gains = queries, documents, gains
        self._barred = relatives(documents, queries, family_of)
        self._families = np.array([family_of[query.id] for query in queries])
        self._synthetic = np.array([isinstance(each, SyntheticDocument) for each in documents])
        self.real = np.flatnonzero(~self._synthetic)

    @classmethod
    def by_labels(
        cls,
        queries: Sequence[Document],
        documents: Sequence[Document],
        family_of: Mapping[str, int],
        taxonomy: Taxonomy,
        settings: RelevanceSettings,
    ) -> "Benchmark":
        gains = label_overlap(taxonomy.matrix(queries), taxonomy.matrix(documents), settings)
        return cls(queries, documents, family_of, gains)

    def retriever(self, embed: Embed | None) -> Retriever:
        queries, documents = (
            [each.text for each in some] for some in (self.queries, self.documents)
        )
        return retriever_for(queries, documents, embed)

    def search(self, retriever: Retriever, index: Integers) -> Integers:
        return search(retriever(index), index, self._barred, DEPTH).documents

    def score(self, hits: Integers, judged: Integers) -> Scored:
        return score(hits, self._gains, judged, self._barred)

    def change(self, before: Scored, after: Scored) -> Change:
        """The change in nDCG@10."""
        return Change.between(before.ndcg10, after.ndcg10, self._families)

    def synthetic_share(self, hits: Integers) -> float:
        """The share of synthetic documents in the queries' top tens."""
        top = hits[:, :10]
        found = top[top != NO_HIT]
        return float(self._synthetic[found].mean()) if len(found) else 0.0
