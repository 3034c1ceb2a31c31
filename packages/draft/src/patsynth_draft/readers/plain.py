"""Plain text, where a heading shows only by its shape."""

import re
from collections.abc import Iterator
from pathlib import Path

from patsynth_draft.readers.limits import text_of
from patsynth_draft.sections import Paper, Section, gather

HEADING_NUMBER = re.compile(r"(\d{1,2}(\.\d{1,2})*)\.?\s+(?=[A-Z])")
MOST_HEADING_WORDS = 14


def read(path: Path) -> Paper:
    return Paper(sections=tuple(gather(_blocks(text_of(path)))))


def description(path: Path) -> list[Section]:
    """Read a draft. Headings go unchecked, so only a line in capitals or after # is one.

    Blank lines divide paragraphs, and a line that wraps goes on with its sentence.
    """
    blocks: list[Section | str] = []
    lines: list[str] = []
    for line in [*map(str.strip, text_of(path).splitlines()), ""]:
        title = line.lstrip("#")
        begins = not lines or lines[-1].endswith(tuple(".:?!"))
        is_heading = could_be_heading(title) and (title != line or (begins and title.isupper()))
        if line and not is_heading:
            lines.append(line)
            continue
        blocks.append(" ".join(lines))
        lines = []
        if is_heading:
            blocks.append(heading(title, max(1, len(line) - len(title))))
    return gather(blocks)


def _blocks(text: str) -> Iterator[Section | str]:
    """Blank lines divide paragraphs. In a text without any, each line is one."""
    blocks = re.split(r"\n\s*\n", text.strip())
    for block in blocks if len(blocks) > 1 else text.splitlines():
        first, _, rest = block.strip().partition("\n")
        if could_be_heading(first) and not rest.lstrip()[:1].islower():
            yield heading(first.lstrip("#"))
            yield rest
        else:
            yield block


def could_be_heading(line: str) -> bool:
    words = line.lstrip("#").split()
    if not 0 < len(words) <= MOST_HEADING_WORDS or line.rstrip().endswith(tuple(".,;:")):
        return False
    begins_like_one = words[0][0].isupper() or HEADING_NUMBER.match(" ".join(words))
    return bool(begins_like_one) and "=" not in line and sum(map(str.isalpha, line)) > 3


def heading(line: str, unnumbered_level: int = 1) -> Section:
    """Make a heading whose level is the count of the parts of its number: 2.10 has level 2."""
    title = " ".join(line.split())
    number = HEADING_NUMBER.match(title)
    return Section(len(number[1].split(".")) if number else unnumbered_level, title)
