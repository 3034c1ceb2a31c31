"""Labels given as one column each, with a tick in the rows that have the label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from patsynth_readers.headers import Column
from patsynth_readers.phrases import quoted
from patsynth_readers.values import PLACEHOLDERS, CellError, fold

YES = {*"x\N{MULTIPLICATION SIGN}✓✔✅☑☒✗✘√●○+1yj是", "1.0", "yes", "true"}
YES |= {"ja", "wahr", "oui", "vrai", "si", "sí", "sim", "verdadero"}
NO = {*"0n☐否", "0.0", "no", "false", "nein", "falsch", "non", "faux", "não", "falso"}
NO |= PLACEHOLDERS
# Columns of yes and no, or of small counts, that describe the record and not its subject.
BOOKKEEPING = re.compile(
    r"^(num|number of|no of|unnamed)\b|\b(count|family size|citations|cited by)$|^$|^(has |is )?("
    r"full text|abstract|claims|withdrawn|granted|alive|active|in force|synthetic|reviewed|"
    r"checked|done|read|verified|labell?ed|off topic|to review|comments?|notes?|remarks?|index|"
    r"row|kind|rank|score|version|pages)$"
)


def is_ticked(cell: object) -> bool:
    mark = _mark(cell)
    if mark not in YES and mark not in NO:
        raise CellError(
            f"{quoted(str(cell))} is neither a tick nor empty. Write x or nothing, or name the "
            "label columns with --column labels=HEADER,HEADER"
        )
    return mark in YES


def could_hold_ticks(name: str) -> bool:
    return not BOOKKEEPING.search(re.sub(r"[\W_]+", " ", name.casefold()).strip())


def find_tick_columns(
    candidates: Sequence[Column], rows: Iterable[Sequence[object]]
) -> list[Column]:
    """The columns that hold mostly ticks. A stray mark in one is refused later, not dropped."""
    marks: dict[Column, Counter[str]] = {column: Counter() for column in candidates}
    for cells in rows:
        for column, seen in list(marks.items()):
            seen[_mark(cells[column.position])] += 1
            if len(seen) > 20:
                del marks[column]
        if not marks:
            break
    found = [column for column, seen in marks.items() if _mostly_ticks(seen)]
    positions = [column.position for column in found]
    # Between two tick columns, one with as many doubts as ticks is a tick column too.
    return [
        column
        for column, seen in marks.items()
        if column in found
        or (found and positions[0] < column.position < positions[-1] and YES & seen.keys())
    ]


def _mostly_ticks(seen: Counter[str]) -> bool:
    strays = seen.keys() - YES - NO
    ticks = sum(seen[mark] for mark in YES)
    if any(mark.isdigit() for mark in strays):
        ticks -= seen["1"]
    return ticks > 0 and ticks >= sum(seen[mark] for mark in strays)


def _mark(cell: object) -> str:
    return "" if cell is None else fold(str(cell)[:40]).rstrip("\ufe0f")
