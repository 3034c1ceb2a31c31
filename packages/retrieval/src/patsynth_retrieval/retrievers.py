"""Ways to score a query against a document: the cosine of their embeddings, and BM25."""

from collections.abc import Callable, Sequence

import numpy as np

from patsynth_core.arrays import Floats, Integers
from patsynth_core.embeddings import Embed
from patsynth_core.words import words_of
from patsynth_retrieval.ranking import Scores

# From the numbers of the documents in an index, since BM25's weights depend on them.
Retriever = Callable[[Integers], Scores]

K1, B = 1.2, 0.75


def retriever_for(
    queries: Sequence[str], documents: Sequence[str], embed: Embed | None
) -> Retriever:
    """Search by the cosine of embeddings, or by BM25 if there is no embedder."""
    if embed is None:
        return bm25(queries, documents)
    vectors = embed([*queries, *documents])
    return dense(vectors[: len(queries)], vectors[len(queries) :])


def dense(queries: Floats, documents: Floats) -> Retriever:
    """Score by cosine. Queries and documents are unit vectors."""
    return lambda _: lambda rows, some: queries[rows] @ documents[some].T


def bm25(queries: Sequence[str], documents: Sequence[str]) -> Retriever:
    """Lucene's formula, without English stop words. A hit shares a word with its query."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(
        tokenizer=words_of, token_pattern=None, stop_words="english", dtype=np.float32
    )
    counts = counter.fit_transform([*queries, *documents])
    asked, written = counts[: len(queries)], counts[len(queries) :]
    lengths = np.asarray(written.sum(axis=1)).ravel()

    def on(index: Integers) -> Scores:
        frequency = np.bincount(written[index].indices, minlength=written.shape[1])
        rarity = np.log1p((len(index) - frequency + 0.5) / (frequency + 0.5))
        damping = K1 * (1 - B + B * lengths / (lengths[index].mean() or 1))
        weights = written.copy()
        weights.data /= weights.data + np.repeat(damping, np.diff(weights.indptr))
        weights.data *= rarity[weights.indices]

        def scores(rows: slice, some: Integers) -> Floats:
            block = (asked[rows] @ weights[some].T).toarray()
            return np.where(block > 0, block, -np.inf)

        return scores

    return on
