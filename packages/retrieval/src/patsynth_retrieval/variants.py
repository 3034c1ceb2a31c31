"""The indexes that are compared. Each is the ascending numbers of its documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Integers

REAL_ONLY, AUGMENTED = "real only", "augmented"


@dataclass(frozen=True)
class IndexVariant:
    """`patents` can be relevant, whether or not they are in the `index`. The rest were added."""

    name: str
    index: Integers
    patents: Integers

    @property
    def with_added(self) -> Integers:
        return np.union1d(self.patents, self.index)


def _swap(real: Integers, corpus: Integers) -> tuple[Integers, Integers]:
    """The real patents that stay, and the synthetic ones that replace at most half of them."""
    random, count = np.random.default_rng(0), min(len(corpus), len(real) // 2)
    staying, coming = random.permutation(real)[count:], random.permutation(corpus)[:count]
    return np.sort(staying), np.sort(coming)


def corpus_variants(real: Integers, corpus: Integers, standard: Integers) -> Iterator[IndexVariant]:
    """The study's. Under `fixed size`, a patent that made room still counts as one to be found."""
    yield IndexVariant(AUGMENTED, np.union1d(real, corpus), real)
    yield IndexVariant("fixed size", np.union1d(*_swap(real, corpus)), real)
    if len(standard):
        yield IndexVariant("standard prompts only", np.union1d(real, standard), real)


def dilution_control(
    real: Integers, corpus: Integers
) -> tuple[IndexVariant, IndexVariant, IndexVariant]:
    """A smaller index, then that with real patents added, then with as many synthetic ones."""
    staying, coming = _swap(real, corpus)
    return (
        IndexVariant("nothing added", staying, staying),
        IndexVariant("real added", real, staying),
        IndexVariant("synthetic added", np.union1d(staying, coming), staying),
    )
