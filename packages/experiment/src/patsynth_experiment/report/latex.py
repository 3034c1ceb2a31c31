"""A study's table as LaTeX."""

import re

from patsynth_experiment.report.tables import Shown
from patsynth_experiment.study_result import Table

# A bracket or a star that opens a row would be read as an argument of the line break before it.
ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "#$%&_{}"}
    | {each: f"{{{each}}}" for each in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def _escaped(text: str) -> str:
    """Make any text print as it is, on one line. A hyphen before a number becomes a minus."""
    plain = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    unjoined = re.sub("-(?=-)", "-{}", plain.translate(ESCAPES))
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", unjoined)


def tabular(table: Table) -> str:
    """The table for `\\input`, with its caption in a comment. It needs the package booktabs."""
    shown = Shown.of(table.rows)
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in (shown.header, *shown.rows))
    lines = [
        *(f"% {_escaped(line)}" for line in (table.caption, *shown.common)),
        rf"\begin{{tabular}}{{{'l' * len(shown.header)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
