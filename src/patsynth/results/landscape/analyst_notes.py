"""The analyst's own words, from a Markdown file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from patsynth_core.errors import InputError

# HTML stays text, and no image is fetched.
MARKDOWN = MarkdownIt("js-default").disable("image")
CUT_OFF = re.compile(r"cut[- ]?off( date)?:?", re.IGNORECASE)


@dataclass
class Section:
    heading: str
    tokens: list[Token] = field(default_factory=list)

    @property
    def html(self) -> str:
        return str(MARKDOWN.renderer.render(self.tokens, MARKDOWN.options, {}))

    @property
    def paragraphs(self) -> list[str]:
        """Its text without emphasis or links. A table has a line for each row."""
        lines, in_row = list[str](), False
        for token in self.tokens:
            if token.type in ("tr_open", "tr_close"):
                in_row = token.type == "tr_open"
                lines += [""] * in_row
            elif token.content:
                parts = token.children or [token]
                text = "".join(" " if "break" in x.type else x.content for x in parts).strip()
                lines.append(f"{lines.pop()} | {text}".removeprefix(" | ") if in_row else text)
        return lines


@dataclass(frozen=True)
class AnalystNotes:
    """The `summary` opens a landscape, and the `others` stand before its method."""

    summary: Section = field(default_factory=lambda: Section("Summary"))
    others: list[Section] = field(default_factory=list)

    @property
    def cut_off(self) -> str:
        found = (x.paragraphs for x in self.others if CUT_OFF.fullmatch(x.heading))
        return next((f"Cut-off date: {lines[0]}" for lines in found if lines), "")


def read_notes(path: Path) -> AnalystNotes:
    """Divide the file at its headings. Text before the first, or under Summary, is the summary."""
    try:
        tokens = iter(MARKDOWN.parse(path.read_text(encoding="utf-8-sig")))
    except UnicodeError:
        raise InputError(f"--notes {path}: save it as a text file in UTF-8.") from None
    notes = AnalystNotes()
    section = notes.summary
    for token in tokens:
        if token.type == "heading_open" and token.tag in ("h1", "h2") and not token.level:
            heading, _ = next(tokens).content, next(tokens)
            section = notes.summary if "summary" in heading.lower() else Section(heading)
            notes.others.extend([section] * (section is not notes.summary))
        else:
            section.tokens.append(token)
    return AnalystNotes(notes.summary, [each for each in notes.others if each.tokens])
