"""Finding the patents that match a query, by the positions of their words."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import count

import numpy as np

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import TEXT_FIELDS, Document
from patsynth_core.queries.syntax import Group, Query, Term, search_words, terms_of

LAST_LETTER = "\U0010ffff"

# Where each match begins, and where it ends, exclusive.
Spans = tuple[Integers, Integers]


class WordPositions:
    """The words of many texts in one long row, with a gap after each text.

    Words are numbered in alphabetical order, so those with one beginning are one range.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        row, ends = array("i"), array("q")
        for text in texts:
            row.extend(map(numbers.__getitem__, search_words(text)))
            row.append(0)
            ends.append(len(row))
        self.words = sorted(numbers)
        rank = np.argsort([numbers[word] for word in self.words]).astype(np.int32)
        self.row = rank[np.frombuffer(row, dtype=np.intc)]
        self.text_at = np.repeat(np.arange(len(ends), dtype=np.int32), np.diff([0, *ends]))
        self._positions = np.argsort(self.row, kind="stable").astype(np.int32)
        sizes = np.bincount(self.row, minlength=len(self.words))
        self._starts = np.concatenate([[0], np.cumsum(sizes)])

    def find(self, words: Sequence[tuple[str, bool]]) -> Integers:
        """Where these words begin, one after the other. A starred one may go on."""
        ranges = [
            (
                bisect_left(self.words, x),
                bisect_left(self.words, x + (LAST_LETTER if more else "\0")),
            )
            for x, more in words
        ]
        rarest = int(np.argmin([self._starts[high] - self._starts[low] for low, high in ranges]))
        first, last = self._starts[list(ranges[rarest])]
        starts: Integers = self._positions[first:last] - rarest
        if len(ranges) > 1:
            starts = starts[(starts >= 0) & (starts + len(ranges) <= len(self.row))]
            for offset, (low, high) in enumerate(ranges):
                found = self.row[starts + offset]
                starts = starts[(found >= low) & (found < high)]
        return starts


class TextIndex:
    """Searches the titles, abstracts, claims and codes of some patents."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents

    @cached_property
    def positions(self) -> WordPositions:
        """The index of words. It is made when it is first needed."""
        return WordPositions(getattr(x, name) for x in self.documents for name in TEXT_FIELDS)

    @cached_property
    def _codes(self) -> tuple[list[str], Integers]:
        """Every code in order, with a slash after its main group, and the row that has it."""
        pairs = sorted(
            (code if "/" in code else f"{code}/", row)
            for row, document in enumerate(self.documents)
            for code in document.codes
        )
        return [code for code, _ in pairs], np.array([row for _, row in pairs], dtype=int)

    def find(self, query: Query) -> Bools:
        """Mark the patents that match."""
        if isinstance(query, Term):
            return self._find_term(query)
        if query.operator == "NEAR":
            return self._marks_at(self.spans(query)[0])
        if query.operator == "NOT":
            return ~self.find(query.parts[0])
        join = np.logical_and if query.operator == "AND" else np.logical_or
        return reduce(join, map(self.find, query.parts))

    def _find_term(self, term: Term) -> Bools:
        if term.field == "code":
            return self._find_code(term.code)
        marks = self._marks_at(self.spans(term)[0])
        return marks | self._find_code(term.code) if term.is_bare_code else marks

    def _find_code(self, symbol: str) -> Bools:
        """A61B5 and A61B5/00 are the main group, which does not hold A61B50."""
        start = symbol.removesuffix("/00")
        is_group = len(start) > len("A61B") and start[-1].isdigit() and "/" not in start
        start = f"{start}/" if is_group else start.rstrip("*")
        codes, rows = self._codes
        return self._marks(
            rows[bisect_left(codes, start) : bisect_left(codes, start + LAST_LETTER)]
        )

    def _marks(self, rows: Integers | list[int]) -> Bools:
        marks = np.zeros(len(self.documents), dtype=bool)
        marks[rows] = True
        return marks

    def _marks_at(self, positions: Integers) -> Bools:
        return self._marks(self.positions.text_at[positions] // len(TEXT_FIELDS))

    def spans(self, query: Query) -> Spans:
        """Where words, alternatives of words, or words near each other stand."""
        if isinstance(query, Term):
            starts = self.positions.find(words := query.words)
            if query.field:
                fields = self.positions.text_at[starts] % len(TEXT_FIELDS)
                starts = starts[fields == TEXT_FIELDS.index(query.field)]
            return starts, starts + len(words)
        if query.operator == "NEAR":
            return self._near(query)
        starts, ends = map(np.concatenate, zip(*map(self.spans, query.parts), strict=True))
        return starts, ends

    def _near(self, query: Group) -> Spans:
        """Each match of either part, up to the next match of the other in the same text."""
        one, other = map(self.spans, query.parts)
        text_at, found = self.positions.text_at, []
        for (starts, ends), (later_starts, later_ends) in ((one, other), (other, one)):
            order = np.argsort(later_starts, kind="stable")
            following = np.searchsorted(later_starts[order], ends)
            has_one = following < len(order)
            starts, ends, partner = starts[has_one], ends[has_one], order[following[has_one]]
            is_near = later_starts[partner] - ends <= query.distance
            is_near &= text_at[starts] == text_at[later_starts[partner]]
            found.append((starts[is_near], later_ends[partner][is_near]))
        starts, ends = map(np.concatenate, zip(*found, strict=True))
        return starts, ends


def matching_words(query: Query, document: Document) -> list[str]:
    """The patent's words and codes that the query asks for, in lower case and each once."""
    index, found = TextIndex([document]), []
    for term in terms_of(query, with_negated=False):
        if term.field in ("", *TEXT_FIELDS):
            for start, end in zip(*index.spans(term), strict=True):
                words = [index.positions.words[each] for each in index.positions.row[start:end]]
                found.append((" " if " " in term.text.replace("-", " ") else "").join(words))
        if term.field == "code" or term.is_bare_code:
            symbol = Term(term.code, 0, "code")
            coded = TextIndex([Document(id="", codes=(code,)) for code in document.codes])
            found += (document.codes[at] for at in np.flatnonzero(coded.find(symbol)))
    return list(dict.fromkeys(found))
