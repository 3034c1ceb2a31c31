"""Asking again for the sentences of a draft that contradict the paper."""

import re
from dataclasses import replace
from functools import partial

from patsynth_core.engine import Completion, Request
from patsynth_core.memo import stable_seed
from patsynth_draft.formulas import readable
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.findings import Checked
from patsynth_draft.sections import Section, to_markdown
from patsynth_draft.settings import WriterSettings
from patsynth_draft.templates import render
from patsynth_draft.text import pieces_within, terms
from patsynth_draft.writing.budgets import Budgets, Drafting
from patsynth_draft.writing.cleaning import prose_of
from patsynth_draft.writing.prompts import attorney_request

ROUNDS, MOST_SENTENCES = 2, 100
# A new sentence must keep this share of the old one's terms, lest the model change the subject.
LEAST_KEPT = 0.5
SPARE_WORDS = 40


class Corrector:
    """`replaced` maps each new sentence to the one that it replaced."""

    def __init__(self, checker: Checker, outline: list[Section], settings: WriterSettings) -> None:
        self._checker, self._outline, self._settings = checker, outline, settings
        self.replaced: dict[str, str] = {}

    def after(self, drafting: Drafting) -> Drafting:
        draft = yield from drafting
        checked = [list(map(self._checker.check_paragraph, each.paragraphs)) for each in draft]
        wrong = [
            (section.title, each)
            for section, paragraphs in zip(self._outline, checked, strict=True)
            for paragraph in paragraphs
            for each in paragraph
            if each.status == "contradicts" and not _is_in_outline(each, self._outline)
        ][:MOST_SENTENCES]
        better: dict[str, str] = {}
        for attempt in range(ROUNDS):
            replies = yield [partial(self._request, title, each, attempt) for title, each in wrong]
            for (_, old), reply in zip(wrong, replies, strict=True):
                if new := self._accepted(old, reply):
                    better[old.text] = new
            wrong = [(title, each) for title, each in wrong if each.text not in better]
        self.replaced = {new: old for old, new in better.items()}
        return [
            replace(
                section, paragraphs=tuple(map(partial(_mended, better), section.paragraphs, own))
            )
            for section, own in zip(draft, checked, strict=True)
        ]

    def _request(self, title: str, wrong: Checked, attempt: int, budgets: Budgets) -> Request:
        passages = dict.fromkeys(each.passage for each in wrong.sources)
        room = budgets.paper_characters // len(passages)
        if any(len(each) > room for each in passages):
            passages = dict.fromkeys(
                pieces_within(e.statement.text, room)[0] for e in wrong.sources
            )
        words = len(wrong.text.split())
        prompt = render(
            "correction.j2",
            passages=passages,
            sentence=wrong.text,
            title=title,
            reasons=wrong.reasons,
            words=words,
        )
        seed = stable_seed(self._settings.seed, wrong.text, attempt)
        room = budgets.reply_tokens(words + SPARE_WORDS)
        return attorney_request(prompt, "", room, self._settings, seed)

    def _accepted(self, old: Checked, reply: Completion) -> str | None:
        """The reply's sentence that is most like the old one, if it has no new fault."""
        wanted = terms(old.text)
        offered = (each for paragraph in prose_of(reply) for each in paragraph)
        new = max(offered, key=lambda each: len(terms(each) & wanted), default="")
        if not new or len(terms(new) & wanted) < LEAST_KEPT * len(wanted):
            return None
        tolerated = {each.reason for each in old.findings if each.status != "contradicts"}
        faults = (
            each for each in self._checker.check(new).findings if each.reason not in tolerated
        )
        return None if any(each.span or each.status == "contradicts" for each in faults) else new


def _is_in_outline(wrong: Checked, outline: list[Section]) -> bool:
    """Whether the user's outline asks for the very words at fault. Those are only marked."""
    asked = to_markdown(outline).lower()
    spans = [each.span for each in wrong.findings if each.status == "contradicts"]
    said = (span and re.escape(readable(wrong.text)[slice(*span)].lower()) for span in spans)
    return any(each and re.search(rf"(?<![\w.]){each}(?!\w)", asked) for each in said)


def _mended(better: dict[str, str], paragraph: str, checked: list[Checked]) -> str:
    for each in checked:
        if each.text in better:
            paragraph = paragraph.replace(each.text, better[each.text], 1)
    return paragraph
