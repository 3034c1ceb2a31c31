"""What speaks for a label: words of the patent, and labelled patents like it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.queries import QueryError, TextIndex, matching_words, parse_label_query
from patsynth_core.taxonomy import Label
from patsynth_core.words import words_of

BACKGROUND, EXAMPLES, MOST_WORDS = 3000, 60, 6
# A word tells of a label if the label's patents have it so many times as often as all do.
LEAST_LIFT = 2.5


class WordEvidence:
    """Finds the words of a patent that speak for a label, by how common each word is."""

    def __init__(self, documents: Sequence[Document]) -> None:
        sample = documents[:: max(1, len(documents) // BACKGROUND)]
        self._total = len(sample)
        self._counts = Counter(stem for each in sample for stem in _stems(each.text))

    def words_for(
        self, document: Document, label: Label, examples: Sequence[Document]
    ) -> list[str]:
        """The document's words that name the label or are typical of its `examples`, best first."""
        examples = examples[-EXAMPLES:]
        typical = Counter(stem for each in examples for stem in _stems(each.text))
        named = _stems(f"{label.name} {label.description}")
        weights = {}
        for stem, word in _stems(document.text).items():
            usual = (self._counts[stem] + 1) / (self._total + 1)
            # One example is left out, so that no word counts for having occurred once.
            share = max(typical[stem] - 1, 0) / max(len(examples) - 1, 1)
            weight = share * math.log(share / usual) if share >= LEAST_LIFT * usual else 0
            if weight := weight - (stem in named) * math.log(usual) / 2:
                weights[word] = weight
        return sorted(weights, key=lambda word: -weights[word])[:MOST_WORDS]


def query_words(label: Label, document: Document) -> list[str]:
    """The words and codes by which the label's query finds the patent, if it does."""
    with suppress(QueryError):
        if label.query and TextIndex([document]).find(query := parse_label_query(label.query))[0]:
            return matching_words(query, document)
    return []


def closest(vector: Floats, others: Floats, count: int) -> list[tuple[int, float]]:
    """The positions and cosines of the `count` nearest among the `others`, nearest first."""
    cosines = others @ vector
    return [(int(at), float(cosines[at])) for at in np.argsort(-cosines, kind="stable")[:count]]


@lru_cache(maxsize=4096)
def _stems(text: str) -> dict[str, str]:
    """Each word less its plural ending, with its first spelling. Numbers are left out."""
    found = reversed(words_of(text, characters=False))
    words = (x for x in found if len(x) > 1 + x.isascii() and not re.search(r"[\d_]", x))
    words = (each for each in words if each not in _stop_words())
    return {re.sub(r"(?:ies|y|(?<!s)s)$", "", word): word for word in words}


@cache
def _stop_words() -> frozenset[str]:
    from bm25s.stopwords import STOPWORDS_EN_PLUS

    drafting = (
        "according apparatus based claim comprise comprises comprising configured disclosed having "
        "include includes including invention method methods plurality present provide provided "
        "provides relates said also first least less may one thereof two wherein within"
        "  second use used using"
    )
    return frozenset([*STOPWORDS_EN_PLUS, *drafting.split()])
