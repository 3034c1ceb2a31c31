"""IPC and CPC symbols."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import get_args

from patsynth_readers.settings import CodeDepth
from patsynth_readers.values import text_of

DEPTHS: tuple[CodeDepth, ...] = get_args(CodeDepth)
SYMBOL = re.compile(
    r"""\b([A-HY]\ ?\d\d\ ?[A-Z])(?:
        [\ -]{0,4}(\d{1,4})\ {0,4}[/:]\ {0,6}(\d{1,6})  # A61B 5/00, A61B-005/00
      | (\d{1,10})(?!\d)                                # A61B000500, A61B5
      | [\ -]{1,4}(\d{1,4})\b(?![.-]?\d)                # A61B 5
      | \b)""",
    re.VERBOSE | re.ASCII,
)
# Orbit writes G06F3/013 as `G06F-003/01/3`.
SECOND_SLASH = re.compile(r"([A-Z]-\d{3,4}/\d{2,5})/(?=\d)")


class Cut(Enum):
    """Where the main group ends in a column's symbols that have no slash."""

    AFTER_THREE = 3
    AFTER_FOUR = 4
    AT_THE_END = "they are main groups"
    UNKNOWN = "only the subclass is certain"


def digits_without_slash(cell: object) -> list[str]:
    return [digits for _, _, _, digits, _ in _symbols(cell) if digits]


def cut_of(numbers: Iterable[str]) -> Cut:
    """How a column writes its symbols, from the digits of those that have no slash.

    `031426` is 31/426 beside `00920`, and `003142` is 31/42 beside `000920`. With no padding,
    `51415` could be 5/1415 or 51/415.
    """
    numbers = set(numbers)
    whole = {each for each in numbers if len(each) > 4}
    if not whole:
        return Cut.AT_THE_END if any(len(each) < 3 for each in numbers) else Cut.UNKNOWN
    if not any(each[0] == "0" for each in whole):
        return Cut.UNKNOWN
    three = any(len(each) == 5 for each in whole)
    four = any(each.startswith("000") or len(each) == 10 for each in whole)
    if three or four:
        return Cut.UNKNOWN if three and four else Cut.AFTER_THREE if three else Cut.AFTER_FOUR
    # Padded to three, these would nearly all be in the groups 1 to 9 and have long subgroups.
    doubly_padded = sum(each.startswith("00") for each in whole)
    return Cut.AFTER_FOUR if doubly_padded > max(1, len(whole) / 2) else Cut.UNKNOWN


def codes_of(cell: object, cut: Cut = Cut.UNKNOWN) -> tuple[str, ...]:
    """The symbols in a cell, such as `A61B5/02`. An unknown `cut` is guessed from the cell."""
    symbols = _symbols(cell)
    if cut is Cut.UNKNOWN and any(len(each[3]) > 4 for each in symbols):
        cut = cut_of(each[3] for each in symbols if each[3])
    width = cut.value
    return tuple({_spelled(symbol, width): None for symbol in symbols})


def _symbols(cell: object) -> list[tuple[str, ...]]:
    text = unicodedata.normalize("NFKC", text_of(cell)).upper()
    return SYMBOL.findall(SECOND_SLASH.sub(r"\1", text) if "-" in text else text)


@lru_cache(maxsize=65_536)
def _spelled(symbol: tuple[str, ...], cut: int | str) -> str:
    subclass, group, subgroup, digits, bare_group = symbol
    if digits:
        group, subgroup = _divided(digits, Cut(cut))
    group = (group or bare_group).lstrip("0")
    return subclass.replace(" ", "") + (f"{group}/{subgroup or '00'}" if group else "")


def _divided(digits: str, cut: Cut) -> tuple[str, str]:
    if len(digits) < 5:
        is_group = len(digits) < 3 or digits[0] == "0" or cut is Cut.AT_THE_END
        return digits if is_group else "", ""
    if len(digits) == 10:  # WIPO's ST.8 pads the subgroup too
        return digits[:4], digits[4:].rstrip("0").ljust(2, "0")
    width = 4 if digits.startswith("000") else 3 if re.fullmatch(r"0\d{4}", digits) else cut.value
    if isinstance(width, str) or not 2 <= len(digits) - width <= 6:
        return "", ""
    # Only the CPC's 2000 series has a main group of four digits.
    return ("", "") if width == 4 and digits[0] not in "02" else (digits[:width], digits[width:])


def levels(code: str, depth: CodeDepth) -> list[str]:
    """The code cut at `depth`, then at each coarser one: `A61B5`, `A61B`, `A61`, `A`."""
    cuts = [code[:1], code[:3], code[:4], code.partition("/")[0], code]
    return cuts[DEPTHS.index(depth) :: -1]
