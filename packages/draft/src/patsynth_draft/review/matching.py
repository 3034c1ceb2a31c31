"""How well a place in the paper matches a place in the draft, by the words around each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from patsynth_draft.review.phrasing import PATENT_TERMS
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.review.statements import Statement
from patsynth_draft.review.tokens import Token

FAR, DECAY, IN_PASSAGE = 0.3, 0.85, 0.2
OTHER_CLAUSE = 0.3
SIDE = 4
COPIED_NEIGHBOURS, COPIED_LIKENESS = 6, 0.75


@dataclass(frozen=True, slots=True)
class Match:
    """A `place` in the paper. `likeness` is the share of the draft's context found around it.

    `neighbours` counts the tokens, up to four on each side, that are the very same.
    """

    source: Source
    place: int
    likeness: float
    neighbours: int

    @property
    def token(self) -> Token:
        return self.source.statement.tokens[self.place]

    @property
    def written(self) -> str:
        return self.source.statement.written(self.token)

    @property
    def score(self) -> float:
        return self.likeness + self.neighbours / (10 * SIDE)

    @property
    def copied(self) -> bool:
        """Whether the draft follows the paper word for word here."""
        return self.neighbours >= COPIED_NEIGHBOURS and self.likeness >= COPIED_LIKENESS


class Context:
    """The terms around one token of a statement, weighted by rarity and nearness."""

    def __init__(self, statement: Statement, place: int, sources: Sources) -> None:
        self.statement, self.place = statement, place
        clauses = statement.clauses
        share = {True: 1.0, False: OTHER_CLAUSE}
        self._terms = [
            (
                term,
                sources.weight(term) * share[any(clauses[n] == clauses[place] for n in places)],
                nearness,
            )
            for term, places in statement.places.items()
            if term not in PATENT_TERMS and (nearness := _nearness(places, place))
        ]
        self._total = sum(weight * nearness for _, weight, nearness in self._terms)

    def matches(
        self, sources: Iterable[Source], wanted: Callable[[Token], bool]
    ) -> Iterator[Match]:
        for source in sources:
            for place, token in enumerate(source.statement.tokens):
                if wanted(token):
                    neighbours = self._neighbours(source.statement.keys, place)
                    yield Match(source, place, self._likeness(source, place), neighbours)

    def _likeness(self, source: Source, place: int) -> float:
        found, places = 0.0, source.statement.places
        for term, weight, nearness in self._terms:
            if term in places:
                found += weight * min(nearness, _nearness(places[term], place))
            elif term in source.passage_terms:
                found += weight * IN_PASSAGE
        return found / self._total if self._total else 0.0

    def _neighbours(self, theirs: list[str], place: int) -> int:
        """Count the equal tokens on both sides. The end of the draft's sentence counts as equal."""
        ours, count = self.statement.keys, 0
        for way in (-1, 1):
            for step in range(1, SIDE + 1):
                here, there = self.place + way * step, place + way * step
                if 0 <= here < len(ours) and not (
                    0 <= there < len(theirs) and ours[here] == theirs[there]
                ):
                    break
                count += 1
        return count


def best(matches: Iterable[Match]) -> Match | None:
    return max(matches, key=lambda match: match.score, default=None)


def _nearness(places: list[int], place: int) -> float:
    distance = min((abs(each - place) for each in places if each != place), default=0)
    return distance and FAR + (1 - FAR) * DECAY ** (distance - 1)
