"""Markdown, as people type it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from patsynth_draft.escaping import unescaped
from patsynth_draft.readers.limits import text_of
from patsynth_draft.sections import Paper, Section, gather

FRONT_MATTER = re.compile(r"\A---\n(\w[\w -]*:.*\n)(.*\n)*?(---|\.\.\.)\n")
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
HASHES_WITHOUT_SPACE = re.compile(r"^ *(#{1,6})(?=[^\W\d])", re.MULTILINE)
# "- # of samples" is a bullet, though CommonMark sees a heading in it.
HASH_AS_WORD = re.compile(r"^([ \t]*[-*+] +)#", re.MULTILINE)
TYPED_BULLET = re.compile(
    r"^([ \t]*)([•◦▪·\u2013\u2014]|[-*](?=[^\W\d][^*\n]*$))[ \t]*", re.MULTILINE
)
IMAGE = re.compile(r"!\[([^\[\]]*)\]\([^()]*\)")


def read(path: Path) -> Paper:
    text = IMAGE.sub(r"\1", text_of(path))
    return Paper(sections=tuple(gather(_blocks(text, by_line=False))))


def outline(path: Path) -> list[Section]:
    return gather(map(_as_shown, _blocks(TYPED_BULLET.sub(r"\1- ", text_of(path)), by_line=True)))


def description(path: Path) -> list[Section]:
    blocks = _blocks(IMAGE.sub(r"\1", text_of(path)), by_line=False)
    return gather(map(_as_shown, blocks))


def _as_shown(block: Section | str) -> Section | str:
    if isinstance(block, Section):
        return Section(block.level, unescaped(block.title))
    return unescaped(block)


def _blocks(text: str, *, by_line: bool) -> Iterator[Section | str]:
    """With `by_line`, the lines of a paragraph outside any list stay apart."""
    text = COMMENT.sub("", FRONT_MATTER.sub("", text.replace("\xa0", " ")))
    parser = MarkdownIt("commonmark", {"html": False}).disable(["code", "reference", "inline"])
    text = HASH_AS_WORD.sub(r"\1\\#", HASHES_WITHOUT_SPACE.sub(r"\1 ", text))
    for before, token in pairwise([Token("start", "", 0), *parser.parse(text)]):
        if before.type == "heading_open":
            yield Section(int(before.tag[1]), " ".join(token.content.split()))
        elif token.type in ("inline", "fence"):
            yield from (
                token.content.splitlines() if by_line and token.level < 2 else [token.content]
            )
