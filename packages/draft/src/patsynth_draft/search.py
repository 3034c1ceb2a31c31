"""BM25, and the passages of a paper that it ranks."""

from collections.abc import Sequence
from dataclasses import dataclass

import bm25s
import numpy as np

from patsynth_draft.sections import Paper
from patsynth_draft.text import pieces_within

LONGEST_PASSAGE = 1200


class Bm25:
    """A BM25 index with the defaults of bm25s: Lucene's variant, stop words and no stemming."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size, self._index = len(texts), None
        if any(tokens := _tokens(texts)):
            self._index = bm25s.BM25()
            self._index.index(tokens, show_progress=False)

    def ranking(self, query: str) -> list[int]:
        """Every position, best first. Ties keep their order."""
        (words,) = _tokens([query])
        if self._index is None or not words:
            return list(range(self._size))
        ranking: list[int] = np.argsort(-self._index.get_scores(words), kind="stable").tolist()
        return ranking


def _tokens(texts: Sequence[str]) -> list[list[str]]:
    return list(bm25s.tokenize(list(texts), return_ids=False, show_progress=False))


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, or a piece of a long one. `section` is its position in the paper."""

    section: int
    text: str


def passages_of(paper: Paper) -> list[Passage]:
    return [
        Passage(position, piece)
        for position, section in enumerate(paper.sections)
        for paragraph in section.paragraphs
        for piece in pieces_within(paragraph, LONGEST_PASSAGE)
    ]
