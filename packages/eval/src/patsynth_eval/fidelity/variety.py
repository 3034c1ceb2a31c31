"""How much a set of texts repeats itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from patsynth_core.arrays import Integers
from patsynth_core.words import word_sequence

LONGEST_GRAM = 4
# What BLEU counts in place of no match at all (Chen and Cherry, 2014, method 1).
SMOOTHING = 0.1


@dataclass(frozen=True)
class Variety:
    """How varied some texts are. The type-token ratio is also known as distinct-1."""

    type_token_ratio: float
    distinct_2: float
    distinct_3: float
    self_bleu: float


def variety(texts: Sequence[str]) -> Variety:
    """Measure two or more texts. Self-BLEU is each one's BLEU-4 against all the others."""
    number_of: defaultdict[str, int] = defaultdict(count().__next__)
    words = [
        np.fromiter(map(number_of.__getitem__, word_sequence(text)), np.int64) for text in texts
    ]
    lengths = np.array([len(each) for each in words])
    distinct, matches, totals = [], [], []
    for grams, owners in _grams(np.concatenate(words), lengths):
        distinct.append(len(np.unique(grams)) / max(1, len(grams)))
        matches.append(_matched_elsewhere(grams, owners, len(texts)))
        totals.append(np.maximum(1, np.bincount(owners, minlength=len(texts))))
    precision = np.exp(np.log(np.maximum(matches, SMOOTHING) / totals).mean(axis=0))
    brevity = np.exp(np.minimum(0, 1 - _closest_other(lengths) / np.maximum(1, lengths)))
    self_bleu = (precision * brevity * (matches[0] > 0)).mean()
    return Variety(distinct[0], distinct[1], distinct[2], float(self_bleu))


def _grams(words: Integers, lengths: Integers) -> Iterator[tuple[Integers, Integers]]:
    """For each length, a number for every n-gram, and the text that it is in."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    left_in_text = lengths.cumsum()[owners] - np.arange(len(words))
    grams = words
    for size in range(1, LONGEST_GRAM + 1):
        whole = left_in_text >= size
        yield grams[whole], owners[whole]
        if size < LONGEST_GRAM:
            _, grams = np.unique(grams * len(words) + np.roll(words, -size), return_inverse=True)


def _matched_elsewhere(grams: Integers, owners: Integers, texts: int) -> Integers:
    """For each text, how many of its n-grams another text has too, clipped as BLEU clips them."""
    pairs, counts = np.unique(grams * texts + owners, return_counts=True)
    order = np.lexsort((-counts, pairs // texts))
    (gram, owner), counts = np.divmod(pairs[order], texts), counts[order]
    leads = np.diff(gram, prepend=-1) != 0
    runner_up = np.where(np.roll(leads, -1), 0, np.roll(counts, -1))
    return np.bincount(owner, np.where(leads, runner_up, counts), texts).astype(np.int64)


def _closest_other(lengths: Integers) -> Integers:
    """For each length, the closest of the others. Of two equally close, the shorter."""
    ranked = np.concatenate([[-np.inf], np.sort(lengths), [np.inf]])
    place = np.searchsorted(ranked, lengths)
    below, above = ranked[place - 1], ranked[place + 1]
    return np.where(lengths - below <= above - lengths, below, above).astype(np.int64)
