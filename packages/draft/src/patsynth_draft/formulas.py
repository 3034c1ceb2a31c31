"""LaTeX in a sentence, as text that a person can read and the check can compare."""

import logging
import re
from functools import cache
from typing import Any

from markupsafe import Markup, escape

# Dollars enclose a formula only if it has a command or a script, so prices stay as they are.
MATH = re.compile(
    r"\\\((.{1,1000}?)\\\)|\\\[(?=[^\]]{0,1000}[\\_^=].{0,1000}\\\])(.{1,1000}?)\\\]"
    r"|\$\$([^$]{1,1000})\$\$|\$(?=[^$\s])(?=[^$]{0,1000}[\\_^])([^$]{1,1000})(?<=\S)\$(?!\d)"
)
# Commands that only style, and spellings that the converter does not know or misreads.
RESPELT = {
    r"\\(?:math(?:rm|sf|it)|text(?:rm|sf|it)?|operatorname|ce|rm|limits)(?![a-z])\s*": "",
    r"\\mspace\{\w+\}": " ",
    r"\\overset\{\{?\.\}?\}": r"\\dot",
    r"\^(?:\{\\circ\}|\\circ(?![a-z])) ?": "°",
    r"\\mu (?=[A-Za-z])": "\u03bc",
    r"(?<!\\)%": r"\\%",
}
SIGNS = {"left": "", "right": "", "lbrack": "[", "rbrack": "]"}
OPERATOR = re.compile(r" ?([=≤≥≈≪≫\u00d7]) ?")
NUMERIC_SCRIPT = re.compile(r"([_^])(?:\{([-+]?) ?(\d+)\}|(\d))")
SCRIPT_DIGITS = {"_": "₀₁₂₃₄₅₆₇₈₉₊₋", "^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"}
NEEDLESS_BRACES = re.compile(
    r"(?<=[_^])\{(\w+)\}(?!\w)|(?<![_^])\{([\w.]*)\}|(?<=\()\{([^{}]*)\}(?=\))"
)
# A longer word before an underscore is more often a name, such as learning_rate.
SCRIPT = re.compile(r"(?<![^\W_]{4})(?<=\S)_(\{[^{}]*\}|[^\W_]+)|(?<=\S)\^(\{[^{}]*\}|-?[^\W_]+)")
PLAIN_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789", "_")


def readable(text: str) -> str:
    r"""The text with its formulas rendered: \(\mathrm{SiO}_2\) becomes SiO₂."""
    return MATH.sub(_rendered, text)


def as_html(text: str) -> Markup:
    """Readable text, escaped, with its subscripts lowered and its superscripts raised."""

    def tagged(match: re.Match[str]) -> str:
        tag = "sub" if match[1] else "sup"
        return f"<{tag}>{(match[1] or match[2]).strip('{}')}</{tag}>"

    return Markup(SCRIPT.sub(tagged, str(escape(text))))


def _rendered(match: re.Match[str]) -> str:
    latex = next(filter(None, match.groups()))
    for pattern, spelling in RESPELT.items():
        latex = re.sub(pattern, spelling, latex)
    try:
        text = " ".join(_converter().latex_to_text(f"${latex}$").split())
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        # The converter raises these for a command that lacks its arguments.
        return match[0]
    for _ in range(3):
        text = NUMERIC_SCRIPT.sub(_raised_or_lowered, text.replace("( ", "("))
        text = NEEDLESS_BRACES.sub(lambda found: "".join(filter(None, found.groups())), text)
    # Papers often lose the space between a word and its formula.
    before = match.string[max(0, match.start() - 3) : match.start()]
    space = " " if re.fullmatch("[a-z]{2}[a-z:]", before) and latex[:1] not in "_^{" else ""
    return space + OPERATOR.sub(r" \1 ", text).strip()


def _raised_or_lowered(match: re.Match[str]) -> str:
    script = "".join(filter(None, match.groups()[1:]))
    return script.translate(str.maketrans("0123456789+-", SCRIPT_DIGITS[match[1]]))


@cache
def _converter() -> Any:
    """A LaTeX converter that keeps unknown commands, and puts brackets around long fractions."""
    from pylatexenc.latex2text import (  # type: ignore[import-untyped]
        LatexNodes2Text,
        MacroTextSpec,
        get_default_latex_context_db,
    )

    def fraction(node: Any, l2tobj: Any) -> str:
        parts = (l2tobj.node_arg_to_text(node, place).strip() for place in (0, 1))
        return "/".join(each if re.fullmatch(r"[\w{}]+", each) else f"({each})" for each in parts)

    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    context = get_default_latex_context_db()
    own = [MacroTextSpec("frac", fraction), *(MacroTextSpec(*each) for each in SIGNS.items())]
    context.add_context_category("own", prepend=True, macros=own)
    context.set_unknown_macro_spec(MacroTextSpec("", lambda node: f"\\{node.macroname} "))
    return LatexNodes2Text(context, keep_braced_groups=True, strict_latex_spaces=False)
