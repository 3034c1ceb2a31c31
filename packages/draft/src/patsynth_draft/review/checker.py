"""Checking a sentence against a paper. No model is asked."""

from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from patsynth_draft.review.copies import changes_to_copy
from patsynth_draft.review.facts import check_fact
from patsynth_draft.review.findings import Checked, Finding
from patsynth_draft.review.matching import Context
from patsynth_draft.review.negation import reversed_terms, unfounded_denial
from patsynth_draft.review.parts import unknown_parts
from patsynth_draft.review.phrasing import LEGAL_TERMS, PATENT_TERMS, is_phrasing
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.review.statements import Statement, checked_pieces, statement_of
from patsynth_draft.sections import Paper, Section

CLOSEST, MENTIONS = 6, 6
LEAST_SUPPORT = 0.5
WORDS_QUOTED = 6


class Checker:
    def __init__(self, paper: Paper) -> None:
        front = Section(0, "Title and abstract", tuple(filter(None, (paper.title, paper.abstract))))
        self.paper, self.sources = paper, Sources([front, *paper.sections])

    def check_paragraph(self, paragraph: str) -> list[Checked]:
        return list(map(self.check, checked_pieces(paragraph)))

    def check(self, sentence: str) -> Checked:
        statement = statement_of(sentence)
        overlaps = self.sources.overlaps(statement.places)
        closest = _closest(statement, overlaps)
        if copied := [each for each in closest if each.statement.keys == statement.keys]:
            return Checked(sentence, "supported", sources=(copied[0],))
        findings = list(filter(None, self._findings(statement, closest, overlaps)))
        if not findings and is_phrasing(statement, self.sources.has):
            return Checked(sentence, "phrasing")
        terms = [term for term in statement.places if term not in PATENT_TERMS]
        support, behind, left = self.sources.support(terms)
        findings = _one_for_each_place(
            [*findings, unfounded_denial(statement, closest, self.sources)]
        )
        if not findings and support < LEAST_SUPPORT:
            findings = [
                Finding(
                    "not_in_paper",
                    _unsupported(statement, [t for t in left if t not in LEGAL_TERMS]),
                )
            ]
        cited = dict.fromkeys(each.source for each in findings if each.source)
        status = findings[0].status if findings else "supported"
        return Checked(sentence, status, tuple(findings), tuple(cited or behind[:1]))

    def _findings(
        self, statement: Statement, closest: list[Source], overlaps: Counter[Source]
    ) -> Iterator[Finding | None]:
        for place, token in enumerate(statement.tokens):
            if token.kind in ("number", "material", "direction"):
                mentions = self.sources.mentioning(token, overlaps, MENTIONS)
                rivals = self.sources.rivalling(token, overlaps, MENTIONS)
                near = list(dict.fromkeys([*closest, *rivals]))
                yield check_fact(Context(statement, place, self.sources), near, mentions)
        yield from reversed_terms(statement, closest, self.sources)
        yield from changes_to_copy(statement, closest)
        yield from unknown_parts(statement, self.sources)


def _closest(statement: Statement, overlaps: Counter[Source]) -> list[Source]:
    """Of sentences that hold the same terms, the one that needs the fewest edits comes first."""

    def rank(source: Source) -> tuple[float, int]:
        edits = Levenshtein.distance(statement.keys, source.statement.keys)
        return -round(overlaps[source], 6), edits

    return sorted((each for each, _ in overlaps.most_common(4 * CLOSEST)), key=rank)[:CLOSEST]


def _one_for_each_place(findings: list[Finding | None]) -> list[Finding]:
    """Contradictions first. A later finding about the same words, or with the same reason, goes."""
    kept: list[Finding] = []
    for new in sorted(filter(None, findings), key=lambda each: each.status != "contradicts"):
        if not any(_overlap(new, old) or new.reason == old.reason for old in kept):
            kept.append(new)
    return kept


def _overlap(one: Finding, other: Finding) -> bool:
    return bool(
        one.span and other.span and one.span[0] < other.span[1] and other.span[0] < one.span[1]
    )


def _unsupported(statement: Statement, terms: list[str]) -> str:
    words = (
        statement.written(statement.tokens[statement.places[each][0]])
        for each in terms[:WORDS_QUOTED]
    )
    lacking = f" The closest ones lack: {', '.join(words)}." if terms else ""
    return f"No passage says this.{lacking}"
