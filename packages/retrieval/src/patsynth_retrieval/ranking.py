"""Exact top-k search, tile by tile, so that no matrix of all queries and documents is held."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Floats, Integers

# The scores of some queries, by row, against the documents of some numbers. The array is new.
Scores = Callable[[slice, Integers], Floats]

NO_HIT = -1
QUERIES_AT_ONCE, DOCUMENTS_AT_ONCE = 512, 2048


@dataclass(frozen=True)
class Tile:
    queries: slice
    documents: Integers
    scores: Floats


def tiles(scores: Scores, documents: Integers, barred: sparse.csr_matrix) -> Iterator[Tile]:
    """Yield the scores in blocks. The pairs that are `barred` score minus infinity."""
    for start in range(0, len(documents), DOCUMENTS_AT_ONCE):
        some = documents[start : start + DOCUMENTS_AT_ONCE]
        columns, rows = barred[some].nonzero()
        for first in range(0, barred.shape[1], QUERIES_AT_ONCE):
            queries = slice(first, first + QUERIES_AT_ONCE)
            block = scores(queries, some)
            inside = (rows >= queries.start) & (rows < queries.stop)
            block[rows[inside] - first, columns[inside]] = -np.inf
            yield Tile(queries, some, block)


class Leaders:
    """Each query's best documents above `floor`, best first. The earlier one wins a tie."""

    def __init__(self, queries: int, depth: int, floor: float = -np.inf) -> None:
        self.documents = np.full((queries, depth), NO_HIT)
        self.scores = np.full((queries, depth), floor, dtype=np.float32)

    def admit(self, tile: Tile) -> None:
        documents, scores = self.documents[tile.queries], self.scores[tile.queries]
        queries, depth = scores.shape
        rows, columns = _challengers(tile.scores, scores[:, -1:], depth)
        owners = np.concatenate([np.repeat(np.arange(queries), depth), rows])
        all_scores = np.concatenate([scores.ravel(), tile.scores[rows, columns]])
        all_documents = np.concatenate([documents.ravel(), tile.documents[columns]])
        order = np.lexsort((-all_scores, owners))
        starts = np.searchsorted(owners[order], np.arange(queries))
        kept = order[starts[:, None] + np.arange(depth)]
        scores[:], documents[:] = all_scores[kept], all_documents[kept]


def _challengers(scores: Floats, to_beat: Floats, depth: int) -> tuple[Integers, Integers]:
    """The rows and columns of the scores that beat their query's last leader."""
    passing = scores > to_beat
    if np.count_nonzero(passing) > 2 * depth * len(scores):
        last = np.partition(scores, -depth, axis=1)[:, -depth, None]
        tied = scores == last
        passing &= (scores > last) | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= depth))
    return np.divmod(np.flatnonzero(passing), scores.shape[1])


def search(scores: Scores, index: Integers, barred: sparse.csr_matrix, depth: int) -> Leaders:
    leaders = Leaders(barred.shape[1], depth)
    for tile in tiles(scores, index, barred):
        leaders.admit(tile)
    return leaders
