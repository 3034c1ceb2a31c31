"""A whole draft's check, and its page: one HTML file with no scripts, which opens offline."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

from patsynth_draft.bullets import missed_bullets
from patsynth_draft.export import Comment
from patsynth_draft.formulas import readable
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.findings import LABELS, Checked
from patsynth_draft.review.omissions import omitted_results
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.sections import NOTICE, Section, Sections, count_words
from patsynth_draft.templates import render

PASSAGES_SHOWN = 3
NO_JUDGE = "No LLM judged the draft, so only sentences that repeat the paper are confirmed."


@dataclass(frozen=True, slots=True)
class Reviewed:
    section: Section
    paragraphs: list[list[Checked]]
    missed_bullets: list[str]


@dataclass(slots=True)
class Term:
    """A material or part that the paper lacks, its one mark, and how many sentences use it."""

    written: str
    mark: int
    sentences: int


class Judge(Protocol):
    report: str

    def judged(self, sentences: list[Checked]) -> list[Checked]: ...


class Review:
    """The check of every sentence of a draft, and the paper's results that it leaves out.

    `outline` has the draft's headings, with the bullets that it was written from.
    """

    def __init__(
        self, checker: Checker, draft: Sections, outline: Sections = (), judge: Judge | None = None
    ) -> None:
        self._paper, self.words = checker.paper, count_words(draft)
        by_rule = [list(map(checker.check_paragraph, each.paragraphs)) for each in draft]
        checked = [each for section in by_rule for paragraph in section for each in paragraph]
        self.checked, self.terms = _grouped_by_term(judge.judged(checked) if judge else checked)
        self.judge_report = judge.report if judge else NO_JUDGE
        in_order = iter(self.checked)
        self.sections = [
            Reviewed(
                planned,
                [list(islice(in_order, len(paragraph))) for paragraph in paragraphs],
                missed_bullets(planned.bullets, written.text) if planned.bullets else [],
            )
            for planned, written, paragraphs in zip(outline or draft, draft, by_rule, strict=True)
        ]
        self.counts = Counter(each.status for each in self.checked)
        self.missed_bullets = sum(len(part.missed_bullets) for part in self.sections)
        self.omissions = list(omitted_results(checker.sources, Sources(draft)))

    def summary(self) -> str:
        counts = self.counts
        repeats = f", and {counts['marked_above']:,} more use a term that is marked"
        return (
            f"Of {len(self.checked):,} sentences, {counts['contradicts']:,} contradict the paper "
            f"and {counts['not_in_paper']:,} are not in it{repeats * bool(counts['marked_above'])}."
            f" {counts['supported']:,} are confirmed. In {counts['unconfirmed']:,} nothing was "
            "found, which does not make them true. Results of the paper that the draft leaves "
            f"out: {len(self.omissions):,}."
        )

    def comments(self) -> dict[str, Comment]:
        """For Word: a key to the comments on the notice, the marks, and the confirmations.

        Confirmations have an author of their own, by which Word can hide them.
        """
        key = f"A sentence without a comment is not confirmed. {self.summary()} {self.judge_report}"
        comments = {NOTICE: Comment(key)}
        for each in self.checked:
            if each.marked:
                comments[each.text] = Comment(each.comment())
            elif each.confirmed_by:
                comments[each.text] = Comment(each.comment(), "patsynth: confirmed")
        return comments

    def passages(self, paragraph: list[Checked]) -> list[Source]:
        """One source for each of the passages that most of the unmarked sentences lean on."""
        sources = [own for each in paragraph if not each.marked for own in each.sources]
        by_passage = {each.passage: each for each in sources}
        votes = Counter(each.passage for each in sources)
        return [by_passage[passage] for passage, _ in votes.most_common(PASSAGES_SHOWN)]

    def page(self, model: str = "", replaced: Mapping[str, str] | None = None) -> str:
        """`replaced` has the earlier wording of each sentence that was asked for again."""
        title = NOTICE if model else "A draft, checked against its paper"
        values = {"model": model, "replaced": replaced or {}, "title": title, "labels": LABELS}
        return render("review.html", review=self, paper=self._paper, **values)


def _grouped_by_term(sentences: list[Checked]) -> tuple[list[Checked], dict[str, Term]]:
    """A term that the paper lacks is marked once, and that mark counts its later uses.

    A later sentence with no other fault becomes `marked_above`.
    """
    uses = Counter(term for each in sentences for term in {own.term for own in each.findings})
    terms: dict[str, Term] = {}
    grouped, marks = [], 0
    for sentence in sentences:
        if sentence.findings and all(each.term in terms for each in sentence.findings):
            grouped.append(replace(sentence, status="marked_above"))
            continue
        marks += sentence.marked
        findings = list(sentence.findings)
        for place, each in enumerate(sentence.findings):
            if each.term and each.span and each.term not in terms:
                written = readable(sentence.text)[slice(*each.span)]
                terms[each.term] = Term(written, marks, uses[each.term])
                if uses[each.term] > 1:
                    reason = f"{each.reason} {uses[each.term]:,} sentences use it."
                    findings[place] = replace(each, reason=reason)
        grouped.append(replace(sentence, findings=tuple(findings)))
    return grouped, terms
