"""Texts that are alike or taken from one another, found without a matrix of all pairs."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.words import count_all, idf_of, tf_idf, words_of

NEAR_COPY = 0.95
TAKEN = 0.3
BOTH_SIDES_FROM = 0.9
RARE_WORDS_SHARE = 0.15
PAIRS_AT_ONCE = 20_000_000
CHECKS_AT_ONCE = 50_000
BLOCK_ROWS = 2048
TEXTS_AT_ONCE = 20_000

Pairs = Iterator[tuple[Integers, Integers, Floats]]


def word_vectors(texts: Sequence[str]) -> sparse.csr_matrix:
    """Unit TF-IDF rows whose columns run from the most common word to the rarest."""
    _, counts = count_all(texts)
    idf = idf_of(counts)
    return tf_idf(counts, idf)[:, np.argsort(idf, kind="stable")].sorted_indices()


def _rare_words(vectors: sparse.csr_matrix, left_out_norm: float, norm: int) -> sparse.csr_matrix:
    """Each row without its most common words, as long as those stay within `left_out_norm`."""
    running = np.concatenate([[0], np.cumsum(vectors.data.astype(np.float64) ** norm)])
    within_row = running[1:] - np.repeat(running[vectors.indptr[:-1]], np.diff(vectors.indptr))
    rare = vectors.copy()
    rare.data[within_row <= left_out_norm**norm] = 0
    rare.eliminate_zeros()
    return rare


def similar_pairs(
    queries: sparse.csr_matrix, others: sparse.csr_matrix, least: float, norm: int = 2
) -> Pairs:
    """Yield, in batches, the query rows, other rows and products of all pairs that reach `least`.

    The common words left out of a query add at most their norm to a product, so its rare words must
    bring the rest. Few pairs share rare words, and only those are checked in full. `norm` is 2
    against unit rows, and 1 against rows of zeros and ones.
    """
    from_rare_words = min(RARE_WORDS_SHARE, least)
    by_word = others.T.tocsr()
    step = max(1, PAIRS_AT_ONCE // max(1, others.shape[0]))
    for start in range(0, queries.shape[0], step):
        block = queries[start : start + step]
        rare = (_rare_words(block, least - from_rare_words, norm) @ by_word).tocoo()
        is_candidate = rare.data >= from_rare_words - 1e-5
        rows, columns = rare.row[is_candidate] + start, rare.col[is_candidate]
        yield from _checked(queries, others, rows, columns, least)


def _near_copies(vectors: sparse.csr_matrix, cosine: float) -> Pairs:
    """The pairs among unit rows that reach `cosine`.

    Two such rows are at a squared distance of 2 - 2 cosine at most. So if each is cut down to its
    rarest words with twice that squared length, one has half of its remainder in the other's.
    """
    apart = 2 - 2 * cosine + 1e-5
    if cosine < BOTH_SIDES_FROM:
        yield from similar_pairs(vectors, vectors, cosine)
        return
    rare = _rare_words(vectors, np.sqrt(1 - 2 * apart), 2)
    squares, present = rare.power(2), rare.sign().T.tocsr()
    for start in range(0, rare.shape[0], BLOCK_ROWS):
        shared = (squares[start : start + BLOCK_ROWS] @ present).tocoo()
        is_candidate = (shared.data >= apart - 1e-5) & (shared.row + start != shared.col)
        rows, columns = shared.row[is_candidate] + start, shared.col[is_candidate]
        yield from _checked(vectors, vectors, rows, columns, cosine)


def _checked(
    queries: sparse.csr_matrix,
    others: sparse.csr_matrix,
    candidate_rows: Integers,
    candidate_columns: Integers,
    least: float,
) -> Pairs:
    for first in range(0, len(candidate_rows), CHECKS_AT_ONCE):
        chosen = slice(first, first + CHECKS_AT_ONCE)
        rows, columns = candidate_rows[chosen], candidate_columns[chosen]
        found = np.asarray(queries[rows].multiply(others[columns]).sum(axis=1)).ravel()
        close = found >= least - 1e-6
        yield rows[close], columns[close], found[close]


def taken_from(texts: Sequence[str], originals: Sequence[str]) -> Pairs:
    """Yield, in batches, the texts, originals and shares where one is largely made of the other.

    The share is that of a text's words and word pairs, rare ones weighing more, that stand in the
    original. Unlike a cosine, it does not fall when the text is a small piece of the original.
    """
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.preprocessing import normalize

    hasher = HashingVectorizer(
        # Any two texts in Chinese share most of their single characters.
        tokenizer=partial(words_of, characters=False),
        token_pattern=None,
        ngram_range=(1, 2),
        binary=True,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    known = hasher.transform(originals)
    frequency = np.bincount(known.indices, minlength=known.shape[1])
    common_first = np.argsort(-frequency, kind="stable")
    rarity = 1 + np.log((1 + len(originals)) / np.maximum(1, frequency[common_first]))
    known = known[:, common_first]
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        block = hasher.transform(texts[start : start + TEXTS_AT_ONCE])[:, common_first]
        block.data = rarity[block.indices].astype(np.float32)
        shares = normalize(block.sorted_indices(), norm="l1")
        for rows, columns, found in similar_pairs(shares, known, TAKEN, norm=1):
            yield rows + start, columns, found


def borrowings(
    documents: Sequence[Document], patents: Sequence[Document]
) -> Iterator[tuple[int, Document]]:
    """Each document's row with a patent that it is largely taken from."""
    for rows, columns, _ in taken_from(
        [each.text for each in documents], [each.text for each in patents]
    ):
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            yield row, patents[column]


def repeats(texts: Sequence[str], cosine: float) -> Bools:
    """Which texts reach `cosine` with an earlier text that is not itself a repeat."""
    repeated = np.zeros(len(texts), dtype=bool)
    if not texts:
        return repeated
    vectors = word_vectors(texts)
    for start in range(0, len(texts), BLOCK_ROWS):
        block = vectors[start : start + BLOCK_ROWS]
        kept = vectors[np.flatnonzero(~repeated[:start])]
        for rows, _, _ in similar_pairs(block, kept, cosine):
            repeated[start + rows] = True
        fresh = start + np.flatnonzero(~repeated[start : start + BLOCK_ROWS])
        close = np.zeros((len(fresh), len(fresh)), dtype=bool)
        for rows, columns, _ in similar_pairs(vectors[fresh], vectors[fresh], cosine):
            close[rows, columns] = True
        for position, row in enumerate(fresh):
            if not repeated[row]:
                repeated[fresh[position + 1 :]] |= close[position, position + 1 :]
    return repeated


def text_views(documents: Sequence[Document]) -> tuple[list[str], list[str]]:
    """The two texts by which patents are compared: the whole, and the abstract alone."""
    return [each.text for each in documents], [each.abstract for each in documents]


def family_groups(documents: Sequence[Document], cosine: float = NEAR_COPY) -> Integers:
    """A number per document, shared by the members of a family and by near copies."""
    from scipy.sparse.csgraph import connected_components

    if not documents:
        return np.zeros(0, dtype=int)
    links = [_same_value([document.family for document in documents])]
    for texts in text_views(documents):
        links.append(_same_value(texts))
        distinct = np.unique(links[-1][1])
        vectors = word_vectors(texts)[distinct]
        pairs = _near_copies(vectors, cosine)
        links += [(distinct[rows], distinct[columns]) for rows, columns, _ in pairs]
    ends = tuple(np.concatenate(side) for side in zip(*links, strict=True))
    graph = sparse.coo_matrix((np.ones(len(ends[0]), dtype=bool), ends), (len(documents),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])


def _same_value(values: Sequence[str | None]) -> tuple[Integers, Integers]:
    """Link each position to the first one with its value. Empty values link to nothing else."""
    first: dict[str, int] = {}
    firsts = [first.setdefault(value, row) if value else row for row, value in enumerate(values)]
    return np.arange(len(values)), np.array(firsts)
