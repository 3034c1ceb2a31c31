"""TF-IDF as scikit-learn defines it, which takes longer to import than a round takes to count."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Floats

WORD = re.compile(r"\w\w+")


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def count_known(texts: Iterable[Iterable[str]], columns: Mapping[str, int]) -> sparse.csr_matrix:
    """How often each text, given as its words, has each of the words in `columns`."""
    rows = [[column for column in map(columns.get, words) if column is not None] for words in texts]
    return _counts(rows, len(columns))


def count_all(texts: Iterable[str]) -> tuple[list[str], sparse.csr_matrix]:
    """Every word, in the order that they first occur, and how often each text has it."""
    columns: dict[str, int] = defaultdict(count().__next__)
    rows = [list(map(columns.__getitem__, words_of(text))) for text in texts]
    return list(columns), _counts(rows, max(1, len(columns)))


def _counts(rows: list[list[int]], width: int) -> sparse.csr_matrix:
    columns = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    ones = np.ones(len(columns), dtype=np.float32)
    counts = sparse.csr_matrix((ones, columns, starts), (len(rows), width))
    counts.sum_duplicates()
    return counts


def idf_of(counts: sparse.csr_matrix) -> Floats:
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(1 + np.log((1 + counts.shape[0]) / (1 + frequency)), dtype=np.float32)


def tf_idf(counts: sparse.csr_matrix, idf: Floats, *, sublinear: bool = False) -> sparse.csr_matrix:
    """Unit rows."""
    vectors = counts.copy()
    vectors.data = (1 + np.log(counts.data) if sublinear else counts.data) * idf[counts.indices]
    lengths = np.sqrt(np.asarray(vectors.power(2).sum(axis=1)).ravel())
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
