"""Nearest neighbours among unit vectors."""

import numpy as np

from patsynth_core.arrays import Floats, Integers, unit_rows

ROWS_AT_ONCE = 1024
# Among fewer, a patent's nearest neighbours are not about the same thing.
PATENTS_PER_NEIGHBOUR = 20
SAME_TEXT = 0.999


def nearest(queries: Floats, references: Floats, count: int) -> tuple[Integers, Floats]:
    """For each query, the rows and cosines of its `count` nearest references, in no order."""
    count = min(count, len(references))
    rows = np.zeros((len(queries), count), dtype=int)
    cosines = np.zeros((len(queries), count), dtype=np.float32)
    for start in range(0, len(queries), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        similarity = queries[block] @ references.T
        rows[block] = np.argpartition(similarity, -count, axis=1)[:, -count:]
        cosines[block] = np.take_along_axis(similarity, rows[block], axis=1)
    return rows, cosines


def smoothed(embeddings: Floats, patents: Floats, neighbours: int, share: float) -> Floats:
    """Each embedding moved toward its nearest patents, which evens out wording."""
    count = min(neighbours, len(patents) // PATENTS_PER_NEIGHBOUR)
    if not (count and share):
        return embeddings
    rows, cosines = nearest(embeddings, patents, count + 1)
    # A patent is not its own neighbour, or those trained on would differ from new ones.
    spare = np.where(cosines > SAME_TEXT, -np.inf, cosines).argmin(axis=1)
    around = sum(patents[column] for column in rows.T)
    around = (around - patents[rows[np.arange(len(rows)), spare]]) / count
    return unit_rows(embeddings + share * count / neighbours * (around - embeddings))
