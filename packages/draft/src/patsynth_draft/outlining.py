"""Outlines that a model writes: of a patent for the benchmark, or from a paper as a proposal."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from patsynth_core.engine import Engine, Request
from patsynth_draft.bullets import subject_of
from patsynth_draft.readers.plain import HEADING_NUMBER
from patsynth_draft.sections import Paper, Section, Sections, lineages
from patsynth_draft.settings import WriterSettings
from patsynth_draft.templates import render
from patsynth_draft.text import equal_parts, pieces_within, terms
from patsynth_draft.writing.budgets import Budgets, ask_within_context
from patsynth_draft.writing.cleaning import CHAT, CONTROLS, THINKING

CHARACTERS_PER_BULLET = {"long": 500, "medium": 1000, "short": 2000}
PROPOSED = "medium"
EXAMPLES = ("describe valve assembly", "compare coating methods")
BULLET_TOKENS, MOST_BULLET_WORDS = 30, 12
AROUND_BULLET = re.compile(r"^(\W|\d+[.)]\s|point:)+|[\s\"*.:]+$", re.IGNORECASE)
BACKGROUND = re.compile(r"introduction|background|related work|prior (work|art)", re.IGNORECASE)
CONCLUSION = re.compile(r"conclu|outlook|summary", re.IGNORECASE)
# A paper's own headings that would be out of place in a patent.
GENERIC = re.compile(r"results?( and discussions?)?|discussions?|experiment(s|al)", re.IGNORECASE)


def with_bullets(
    sections: Sections, granularity: str, engine: Engine, settings: WriterSettings
) -> list[Section]:
    """Write bullets for the sections, with one request for each equal part of a section."""
    size = CHARACTERS_PER_BULLET[granularity]
    parts = [_parts(section.text, max(1, len(section.text) // size)) for section in sections]
    asked = [(each.title, part) for each, own in zip(sections, parts, strict=True) for part in own]
    questions = [partial(_request, title, part) for title, part in asked]
    replies = ask_within_context(engine, questions, settings.context_tokens)
    bullets = (_bullet(each.text, part) for each, (_, part) in zip(replies, asked, strict=True))
    return [
        replace(section, bullets=tuple(islice(bullets, len(own))))
        for section, own in zip(sections, parts, strict=True)
    ]


def _parts(text: str, count: int) -> list[str]:
    if not text:
        return []
    if all(parts := equal_parts(text, count)):
        return parts
    return [text[len(text) * n // count : len(text) * (n + 1) // count] for n in range(count)]


def _request(title: str, passage: str, budgets: Budgets) -> Request:
    shown = pieces_within(passage, budgets.paper_characters)[0]
    prompt = render("bullet.j2", title=title, passage=shown, examples=EXAMPLES)
    return Request(
        prompt=prompt, reply_start="- describe", max_tokens=BULLET_TOKENS, temperature=0, seed=0
    )


def _bullet(reply: str, passage: str) -> str:
    """The bullet in a reply. If it has none of its own, the passage's first words stand in."""
    lines = CONTROLS.sub("", THINKING.sub("", reply)).splitlines()
    points = (AROUND_BULLET.sub("", line) for line in lines if not CHAT.match(line))
    own = (point for point in points if point and not _copies_an_example(point, passage))
    return _shortened(next(own, passage))


def _copies_an_example(point: str, passage: str) -> bool:
    subject = subject_of(point)
    return subject in map(subject_of, EXAMPLES) and not subject <= terms(passage)


def _shortened(point: str) -> str:
    """Cut a long point, but not after a word such as "the"."""
    words = point.split()
    if len(words) > MOST_BULLET_WORDS:
        words = words[:MOST_BULLET_WORDS]
        while len(words) > 1 and not terms(words[-1]):
            words.pop()
    return " ".join(words)


def propose_outline(paper: Paper, engine: Engine, settings: WriterSettings) -> list[Section]:
    """A patent's usual parts, with the paper's sections sorted into them."""
    background: list[str] = []
    summary = [paper.abstract] if paper.abstract else []
    details = [Section(1, "DETAILED DESCRIPTION")]
    for lineage in lineages(paper.sections):
        section = lineage[-1]
        if any(BACKGROUND.search(each.title) for each in lineage):
            background += section.paragraphs
        elif any(CONCLUSION.search(each.title) for each in lineage):
            summary += section.paragraphs
        elif section.paragraphs and (section.level or len(paper.sections) == 1):
            details.append(Section(2, _patent_heading(section.title), section.paragraphs))
    summarised = [
        Section(1, "BACKGROUND", tuple(background)),
        Section(1, "SUMMARY", tuple(summary)),
        *details,
    ]
    subject = f"state the field of: {paper.title}" if paper.title else "state the technical field"
    return [
        Section(1, "TECHNICAL FIELD", bullets=(subject,)),
        *_bullets_only(with_bullets(summarised, PROPOSED, engine, settings)),
    ]


def _patent_heading(title: str) -> str:
    number = HEADING_NUMBER.match(title)
    title = title[number.end() :] if number else title
    return "Examples" if GENERIC.fullmatch(title) else title or "Embodiments"


def _bullets_only(sections: Sequence[Section]) -> list[Section]:
    return [
        Section(each.level, each.title, bullets=tuple(dict.fromkeys(each.bullets)))
        for each in sections
    ]
