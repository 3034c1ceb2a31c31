"""The baseline that asks for the whole description at once."""

import re
from functools import partial

from patsynth_core.engine import Completion, Request
from patsynth_draft.sections import Paper, Section, Sections, to_markdown
from patsynth_draft.settings import WriterSettings
from patsynth_draft.templates import render
from patsynth_draft.writing.budgets import Budgets, Drafting
from patsynth_draft.writing.chunks import shortened_outline, weights
from patsynth_draft.writing.cleaning import prose_of, without_repeats
from patsynth_draft.writing.context import PaperContext
from patsynth_draft.writing.prompts import attorney_request, opening

AROUND_TITLE = re.compile(r"^[#*\s]+|[#*:\s]+$")


def single_call(paper: Paper, outline: Sections, words: int, settings: WriterSettings) -> Drafting:
    (reply,) = yield [partial(_request, paper, outline, words, settings)]
    return _under_headings(reply, outline)


def _request(
    paper: Paper, outline: Sections, words: int, settings: WriterSettings, budgets: Budgets
) -> Request:
    text = to_markdown(outline).strip()
    prompt = render(
        "whole.j2",
        paper=PaperContext(paper).excerpt(text, budgets.paper_characters),
        outline=shortened_outline(text, 3 * budgets.recap_characters),
        words=words,
    )
    first = next(position for position, size in enumerate(weights(outline)) if size)
    headings = to_markdown([Section(each.level, each.title) for each in outline[: first + 1]])
    start = headings + opening(outline[first].title, settings.seed)
    return attorney_request(prompt, start, budgets.reply_tokens(words), settings, settings.seed)


def _under_headings(reply: Completion, outline: Sections) -> list[Section]:
    """Divide a reply at the outline's headings, and clean each part like a chunk."""
    titles, current = [section.title.lower() for section in outline], -1
    lines: list[list[str]] = [[] for _ in outline]
    for line in reply.text.splitlines():
        title = AROUND_TITLE.sub("", line).lower()
        if title and title in titles[current + 1 :]:
            current = titles.index(title, current + 1)
        else:
            lines[max(0, current)].append(line)
    current = max(0, current)
    echoes = [each for section in outline for each in (section.title, *section.bullets)]
    texts = without_repeats(
        prose_of(
            Completion(text="\n".join(own), finish=reply.finish if n == current else "stop"), echoes
        )
        for n, own in enumerate(lines)
    )
    return [
        Section(section.level, section.title, tuple(map(" ".join, prose)))
        for section, prose in zip(outline, texts, strict=True)
    ]
