"""The paper's sentences, and the search for those that a statement came from."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from patsynth_draft.escaping import without_emphasis
from patsynth_draft.review.quantities import Quantity
from patsynth_draft.review.statements import Statement, checked_pieces, statement_of
from patsynth_draft.review.tokens import Token
from patsynth_draft.search import LONGEST_PASSAGE
from patsynth_draft.sections import Sections, lineages
from patsynth_draft.text import pieces_within

# A search reads no more of the index than this, rare terms first, however long the paper is.
MOST_POSTINGS = 2000
# A word that the paper lacks may be a mere synonym, so it weighs less than a rare word that it has.
UNKNOWN_WEIGHT = 2.5
# What the second passage adds counts for less, since some passage holds almost any word.
SECOND_PASSAGE = 0.5


@dataclass(frozen=True, eq=False)
class Source:
    """A sentence, the passage around it with all its terms, and the headings above it."""

    statement: Statement
    passage: str
    passage_terms: frozenset[str]
    titles: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.titles[-1] or "Opening"


class Sources:
    def __init__(self, sections: Sections) -> None:
        self.all = list(_sources(sections))
        self._holders: defaultdict[str, list[Source]] = defaultdict(list)
        self._numbers: defaultdict[float, list[Source]] = defaultdict(list)
        self._families: defaultdict[tuple[str, str], list[Source]] = defaultdict(list)
        self._denied: set[str] = set()
        for source in self.all:
            self._denied.update(source.statement.keys[place] for place in source.statement.denied)
            for term in source.statement.places:
                self._holders[term].append(source)
            for family in {(token.kind, token.family) for token in source.statement.tokens}:
                self._families[family].append(source)
            for token in source.statement.tokens:
                if isinstance(token, Quantity):
                    self._numbers[token.number].append(source)

    def has(self, term: str) -> bool:
        return term in self._holders

    def denies(self, term: str) -> bool:
        return term in self._denied

    def weight(self, term: str) -> float:
        if not self.has(term):
            return UNKNOWN_WEIGHT
        return 1 + math.log(len(self.all) / len(self._holders[term]))

    def overlaps(self, terms: Iterable[str]) -> Counter[Source]:
        """For each sentence, the weight of the terms that it holds."""
        found: defaultdict[Source, float] = defaultdict(float)
        room = MOST_POSTINGS
        for term in sorted(filter(self.has, terms), key=self.weight, reverse=True):
            holders, weight = self._holders[term][:room], self.weight(term)
            room -= len(holders)
            for source in holders:
                found[source] += weight
        return Counter(found)

    def mentioning(self, token: Token, overlaps: Mapping[Source, float], most: int) -> list[Source]:
        """The closest sentences that hold the token, or its number with any unit."""
        found = self._holders.get(token.key, [])[:MOST_POSTINGS]
        if isinstance(token, Quantity):
            for number in (token.number, token.flattened):
                found += self._numbers.get(number or token.number, [])[:MOST_POSTINGS]
        return _closest(found, overlaps, most)

    def rivalling(self, token: Token, overlaps: Mapping[Source, float], most: int) -> list[Source]:
        """The closest sentences that hold something of its kind, such as another temperature."""
        found = self._families.get((token.kind, token.family), [])
        return _closest(found[:MOST_POSTINGS], overlaps, most)

    def support(self, terms: Iterable[str]) -> tuple[float, list[Source]]:
        """The share of the terms' weight that two passages hold, and those passages."""
        left, chosen = list(terms), []
        total, found = sum(map(self.weight, left)), 0.0
        for credit in (1, SECOND_PASSAGE):
            held = {
                source: sum(self.weight(term) for term in left if term in source.passage_terms)
                + own / 2
                for source, own in self.overlaps(left).most_common(8)
            }
            if held:
                chosen.append(best := max(held, key=held.__getitem__))
                found += credit * sum(self.weight(t) for t in left if t in best.passage_terms)
                left = [term for term in left if term not in best.passage_terms]
        return found / total if total else 1.0, chosen


def _closest(sources: list[Source], overlaps: Mapping[Source, float], most: int) -> list[Source]:
    return sorted(dict.fromkeys(sources), key=lambda each: -overlaps.get(each, 0))[:most]


def _sources(sections: Sections) -> Iterator[Source]:
    for lineage in lineages(sections):
        titles = tuple(each.title for each in lineage)
        for paragraph in lineage[-1].paragraphs:
            for passage in pieces_within(without_emphasis(paragraph), LONGEST_PASSAGE):
                statements = list(map(statement_of, checked_pieces(passage)))
                terms = frozenset(term for each in statements for term in each.places)
                shown = " ".join(each.text for each in statements)
                yield from (Source(each, shown, terms, titles) for each in statements)
