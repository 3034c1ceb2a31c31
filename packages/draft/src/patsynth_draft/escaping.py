"""Text as Markdown that shows that same text, and back."""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

BLOCK_START = re.compile(r"^(\d+(?=[.)])|(?=[-+*#>=_`~|\[]))")
INLINE_MARKUP = re.compile(r"[\\`*_<~\[\]]|&(?=#?\w+;)|#(?=#*$)")
ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")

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


def unescaped(text: str) -> str:
    return ESCAPED.sub(r"\1", text)
