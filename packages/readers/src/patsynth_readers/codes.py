"""IPC and CPC symbols."""

import re
from typing import get_args

from patsynth_readers.settings import CodeDepth
from patsynth_readers.values import text_of

DEPTHS: tuple[CodeDepth, ...] = get_args(CodeDepth)
SYMBOL = re.compile(
    r"""\b(?P<subclass>[A-HY]\ ?\d\d\ ?[A-Z])(?:
        [\ -]{0,4}(?P<group>\d{1,4})\ ?[/:]\ ?(?P<subgroup>\d{1,6})  # A61B 5/00, A61B-005/00
      | (?P<padded_group>\d{4})(?P<padded_subgroup>\d{2,6})          # A61B000500
      | \ ?(?P<bare_group>\d{1,4})\b
      | \b)""",
    re.VERBOSE,
)


def codes_of(cell: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_spelled, SYMBOL.finditer(text_of(cell).upper()))))


def _spelled(symbol: re.Match[str]) -> str:
    subclass = symbol["subclass"].replace(" ", "")
    group = symbol["group"] or symbol["padded_group"] or symbol["bare_group"]
    subgroup = symbol["subgroup"] or symbol["padded_subgroup"] or "00"
    return f"{subclass}{int(group)}/{subgroup}" if group else subclass


def levels(code: str, depth: CodeDepth) -> list[str]:
    """The code cut at `depth`, then at each coarser one: `A61B5`, `A61B`, `A61`, `A`."""
    cuts = [code[:1], code[:3], code[:4], code.partition("/")[0], code]
    return cuts[DEPTHS.index(depth) :: -1]
