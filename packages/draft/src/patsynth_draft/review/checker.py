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
from patsynth_draft.review.phrasing import ORDINARY_TERMS, PATENT_TERMS, is_phrasing
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.review.statements import Statement, checked_pieces, statement_of
from patsynth_draft.review.wording import Wordings
from patsynth_draft.sections import Paper, Section

CLOSEST, MENTIONS = 6, 6
# The share of a sentence that its closest passages must hold. It is higher for a sentence with many
# words that the paper never uses.
LEAST_SUPPORT, LEAST_SUPPORT_IF_NEW, MANY_NEW = 0.3, 0.6, 1 / 3
WORDS_QUOTED = 6


class Checker:
    def __init__(self, paper: Paper) -> None:
        front = Section(0, "Title and abstract", tuple(filter(None, (paper.title, paper.abstract))))
        self.paper, self.sources = paper, Sources([front, *paper.sections])
        self._wordings = Wordings(self.sources.all)

    def check_paragraph(self, paragraph: str) -> list[Checked]:
        return list(map(self.check, checked_pieces(paragraph)))

    def check(self, sentence: str) -> Checked:
        """Check one sentence. Only repeating the paper confirms it, not a lack of faults."""
        statement = statement_of(sentence)
        if repeated := self._wordings.repeated_by(statement.text):
            return Checked(sentence, "supported", sources=(repeated,), confirmed_by="wording")
        overlaps = self.sources.overlaps(statement.places)
        closest = _closest(statement, overlaps)
        if alike := [each for each in closest if each.statement.keys == statement.keys]:
            return Checked(sentence, "unconfirmed", sources=(alike[0],))
        findings = list(filter(None, self._findings(statement, closest, overlaps)))
        if not findings and is_phrasing(statement, self.sources.has):
            return Checked(sentence, "phrasing")
        findings = _one_for_each_place(
            [*findings, unfounded_denial(statement, closest, self.sources)]
        )
        terms = _terms_outside(statement, findings)
        support, behind = self.sources.support(terms)
        if all(each.term for each in findings):
            findings += self._lack_of_support(statement, terms, support)
        cited = dict.fromkeys(each.source for each in findings if each.source)
        status = findings[0].status if findings else "unconfirmed"
        return Checked(sentence, status, tuple(findings), tuple(cited or behind[:1]))

    def passages(self, sentence: str) -> list[str]:
        """The passages that a sentence most likely came from, best first."""
        statement = statement_of(sentence)
        closest = _closest(statement, self.sources.overlaps(statement.places))
        behind = self.sources.support(_terms_outside(statement, []))[1]
        return list(dict.fromkeys(each.passage for each in [*closest[:1], *behind, *closest]))

    def _lack_of_support(
        self, statement: Statement, terms: list[str], support: float
    ) -> list[Finding]:
        """Fault a sentence that its passages hold too little of. With new words it needs more."""
        tokens = (statement.tokens[statement.places[term][0]] for term in terms)
        new = [
            statement.written(each)
            for each in tokens
            if not (self.sources.has(each.key) or each.key in ORDINARY_TERMS)
            and each.kind != "direction"
        ]
        many_new = len(new) >= MANY_NEW * len(terms)
        if support >= (LEAST_SUPPORT_IF_NEW if many_new else LEAST_SUPPORT):
            return []
        lacking = f" The paper lacks: {', '.join(new[:WORDS_QUOTED])}." if new else ""
        return [Finding("not_in_paper", f"No passage says this.{lacking}")]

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
    """The sentences that share the most terms. Of equals, that with fewer edits is first."""

    def rank(source: Source) -> tuple[float, int]:
        edits = Levenshtein.distance(statement.keys, source.statement.keys)
        return -round(overlaps[source], 6), edits

    return sorted((each for each, _ in overlaps.most_common(4 * CLOSEST)), key=rank)[:CLOSEST]


def _one_for_each_place(findings: list[Finding | None]) -> list[Finding]:
    """Keep one finding for each stretch of words and each reason, contradictions first."""
    kept: list[Finding] = []
    for new in sorted(filter(None, findings), key=lambda each: each.status != "contradicts"):
        if not any(_overlap(new, old) or new.reason == old.reason for old in kept):
            kept.append(new)
    return kept


def _overlap(one: Finding, other: Finding) -> bool:
    return bool(
        one.span and other.span and one.span[0] < other.span[1] and other.span[0] < one.span[1]
    )


def _terms_outside(statement: Statement, findings: list[Finding]) -> list[str]:
    """The terms that state something, and that no finding has faulted yet."""
    spans = [each.span for each in findings if each.span]
    faulted = {t.key for t in statement.tokens if any(a <= t.start < b for a, b in spans)}
    return [term for term in statement.places if term not in PATENT_TERMS and term not in faulted]
