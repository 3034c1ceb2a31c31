"""Finding the words of real patents in other text, whatever the case and punctuation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.words import word_sequence

RUN = 12
# A shorter title, such as "Surgical stapler", is also just the name of a thing.
SHORTEST_PHRASE = 4

Words = tuple[str, ...]


def runs(text: str) -> Iterator[int]:
    """A hash of every 12 words in a row."""
    all_words = word_sequence(text)
    return (hash(all_words[start : start + RUN]) for start in range(len(all_words) - RUN + 1))


def whole_text(document: Document) -> str:
    return f"{document.text}\n{document.extra}"


class RealText:
    def __init__(self, patents: Sequence[Document]) -> None:
        self.ids = {each.id for each in patents}
        self._numbers = {number for each in self.ids for number in _long_numbers(each)}
        self._titles = {word_sequence(each.title) for each in patents} - {()}
        self._runs = np.sort(_array(run for each in patents for run in runs(whole_text(each))))
        self._phrases: defaultdict[Words, set[Words]] = defaultdict(set)
        for each in patents:
            for part in map(word_sequence, (each.title, each.abstract, each.claim)):
                if SHORTEST_PHRASE <= len(part) < RUN:
                    self._phrases[part[:SHORTEST_PHRASE]].add(part)

    def is_title(self, text: str) -> bool:
        return word_sequence(text) in self._titles

    def has_number(self, text: str) -> bool:
        return not self._numbers.isdisjoint(_long_numbers(text))

    def has_phrase(self, text: str) -> bool:
        """Whether `text` holds a whole title, abstract or claim that is too short for a run."""
        found = word_sequence(text)
        return any(
            found[start : start + len(phrase)] == phrase
            for start in range(len(found))
            for phrase in self._phrases.get(found[start : start + SHORTEST_PHRASE], ())
        )

    def has_run(self, text: str) -> bool:
        wanted = _array(runs(text))
        before, after = (self._runs.searchsorted(wanted, side) for side in ("left", "right"))
        return bool((before < after).any())


def _long_numbers(text: str) -> list[str]:
    """Those long enough to be a publication's, however their digits are grouped."""
    return re.findall(r"[1-9]\d{5,}", re.sub(r"(?<=\d)[,/](?=\d{3})", "", text))


def _array(hashes: Iterable[int]) -> np.typing.NDArray[np.int64]:
    return np.fromiter(hashes, dtype=np.int64)
