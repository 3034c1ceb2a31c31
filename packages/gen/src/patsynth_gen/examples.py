"""Which real patents a prompt shows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.splits import Split


def farthest_points(vectors: Floats, count: int, first: int | None = None) -> list[int]:
    """From `first`, or the row nearest the centroid, add the row least like any chosen so far."""
    chosen = [int((vectors @ vectors.mean(axis=0)).argmax()) if first is None else first]
    likeness = np.full(len(vectors), -np.inf)
    while len(chosen) < min(count, len(vectors)):
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
        likeness[chosen[-1]] = np.inf
        chosen.append(int(likeness.argmin()))
    return chosen


class Examples:
    """The patents of one fold in the order of their use: as given, or with `embed` by distance."""

    def __init__(self, patents: Sequence[Document], embed: Embed | None, most: int) -> None:
        self._patents, self._embed, self._most = patents, embed, most

    def __bool__(self) -> bool:
        return bool(self._patents)

    @cached_property
    def _vectors(self) -> Floats | None:
        return (
            self._embed([each.text for each in self._patents])
            if self._embed and self._patents
            else None
        )

    @cached_property
    def _order(self) -> Sequence[int]:
        if self._vectors is None:
            return range(min(len(self._patents), self._most))
        return farthest_points(self._vectors, self._most)

    def ordered(self) -> list[Document]:
        return [self._patents[row] for row in self._order]

    def for_sample(self, number: int, count: int) -> list[Document]:
        """The sample's own patent, then others that have the same labels or lie far off."""
        if not self._patents:
            return []
        first, size = self._order[number % len(self._order)], len(self._patents)
        if self._vectors is not None:
            return [self._patents[row] for row in farthest_points(self._vectors, count, first)]
        following = [self._patents[(first + step) % size] for step in range(min(size, 20 * count))]
        following.sort(key=lambda each: each.labels != self._patents[first].labels)
        return following[:count]


def by_fold(patents: Sequence[Document], split: Split) -> list[list[Document]]:
    """The patents of each fold that the first labelled patents reached, or all of them as one.

    A request that showed two folds could be tested in neither.
    """
    folds: dict[str | None, list[Document]] = {fold: [] for fold in split.first_folds}
    for patent in patents:
        folds.setdefault(split.fold_of.get(patent.id), []).append(patent)
    return list(folds.values())


def oldest(patents: Sequence[Document], split: Split) -> list[Document]:
    """Those that arrived first, so that further labels change no request that was paid for."""
    first = min((split.batch_of[patent.id] for patent in patents), default=0)
    return [patent for patent in patents if split.batch_of[patent.id] == first]
