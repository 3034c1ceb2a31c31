"""Escaping text for Markdown, and taking escapes and emphasis out again."""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

BLOCK_START = re.compile(r"^(\d+(?=[.)])|(?=[-+*#>=_`~|\[]))")
INLINE_MARKUP = re.compile(r"[\\`*_<~\[\]]|&(?=#?\w+;)|#(?=#*$)")
# Round brackets and braces keep their backslash, which in a patent is LaTeX's.
ESCAPED = re.compile(r"\\([-\\`*_<>~\[\]&#+=|.^]|(?<=\d\\)\))")
EMPHASIS = r"(?<![^\s(\[\"\u201c])({})(?=[^\s*])(.{{1,500}}?)(?<=[^\s*])\1(?![\w(*]|[-+\u2212.]\d)"
BOLD, ITALIC = re.compile(EMPHASIS.format(r"\*\*")), re.compile(EMPHASIS.format("[*_]"))
SCRIPT = re.compile(r"(?<!\\)<(su[bp])>([^<>]*)</\1>")

_parser = MarkdownIt("commonmark")


def escaped(text: str, start: str = "") -> str:
    """The text as it must be written after `start`, such as "## ".

    Backslashes are added only if they are needed, since people also read the file as it is.
    """
    plain = _parser.render(f"{start}TEXT").replace("TEXT", escapeHtml(text))
    inline = INLINE_MARKUP.sub(r"\\\g<0>", text)
    # On GitHub, single tildes strike out what lies between them.
    choices = [] if text.count("~") > 1 else [text, BLOCK_START.sub(r"\1\\", text)]
    fitting = (each for each in [*choices, inline] if _parser.render(start + each) == plain)
    return next(fitting, BLOCK_START.sub(r"\1\\", inline))


def without_bold(text: str) -> str:
    """Remove the stars around whole words. Those in 10**3 stay."""
    return BOLD.sub(r"\2", text)


def without_emphasis(text: str) -> str:
    """Remove bold and italics, and write a superscript with a caret."""
    text = SCRIPT.sub(lambda match: "^" * (match[1] == "sup") + match[2], text)
    return ITALIC.sub(r"\2", without_bold(text))


def unescaped(text: str) -> str:
    return ESCAPED.sub(r"\1", text)
