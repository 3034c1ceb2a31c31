"""Columns of yes and no: one for each label, or one that says whether a patent is relevant."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from patsynth_readers import answers
from patsynth_readers.answers import Says, says
from patsynth_readers.headers import Column
from patsynth_readers.phrases import quoted
from patsynth_readers.values import CellError

MOST_MARKS = 20
# Columns of yes and no, or of small counts, that describe the record and not its subject.
BOOKKEEPING = re.compile(
    r"^(num|number of|no of|unnamed)\b|\b(count|family size|citations|cited by)$|^$|^(has |is )?("
    r"full text|abstract|claims|withdrawn|granted|alive|active|in force|synthetic|reviewed|"
    r"checked|done|read|verified|labell?ed|off topic|to review|comments?|notes?|remarks?|index|"
    r"row|kind|rank|score|version|pages)$"
)
RELEVANCE = re.compile(
    r"(?<!not )(?<!non )(?<!nicht )\b(relevan[tczs]\w*|pertinen\w+|rilevan\w+|in scope|on topic)\b"
    r"|^(is |label |final |my )?(included?|inclusion|keep|hit|screening|decision|verdict)( y n)?$"
    r"|релевант|유효\s?(여부|특허)|^유효$|관련\s?(여부|성)|(?<!不)相[关關]|該否|適否|適合|要否"
)
NOT_A_PERSONS_ANSWER = re.compile(r"\b(predicted|prediction|score|rank|closest)\b")


class Ticks(NamedTuple):
    """A column of marks. `noes` are those that mean no here, though they tick a box elsewhere."""

    column: Column
    noes: frozenset[str] = frozenset()

    def answer(self, cell: object) -> Says:
        said = Says.NO if self.noes and _mark(cell) in self.noes else says(cell)
        if said is None:
            raise CellError(
                f"{quoted(str(cell))} is neither yes, no nor empty. Write one of these, or name "
                "the label columns with --column labels=HEADER,HEADER"
            )
        return said

    def tick(self, cell: object) -> Says:
        if says(cell) in (None, Says.UNSURE):
            raise CellError(
                f"{quoted(str(cell))} is neither a tick nor empty. Write x or nothing, or name "
                "the label columns with --column labels=HEADER,HEADER"
            )
        return self.answer(cell)


def count_marks(
    candidates: Sequence[Column], rows: Iterable[Sequence[object]]
) -> dict[Column, Counter[str]]:
    """How often each value stands in each column, for the columns that have few values."""
    marks: dict[Column, Counter[str]] = {column: Counter() for column in candidates}
    for cells in rows if marks else ():
        for column, seen in list(marks.items()):
            cell = cells[column.position]
            seen["" if cell is None else str(cell)[: answers.LONGEST_ANSWER]] += 1
            if len(seen) > MOST_MARKS:
                del marks[column]
        if not marks:
            break
    return marks


def is_about_relevance(name: str) -> bool:
    words = _words(name)
    return bool(RELEVANCE.search(words)) and not NOT_A_PERSONS_ANSWER.search(words)


def find_relevance(marks: dict[Column, Counter[str]]) -> Ticks | None:
    """The column that says whether a patent is relevant, by its header or else by its words."""
    answered = [column for column, seen in marks.items() if _mostly(seen, Says.YES, Says.NO)]
    worded = (
        column
        for column in answered
        if not NOT_A_PERSONS_ANSWER.search(_words(column.name))
        and set(map(_mark, marks[column])) & (answers.RELEVANT | answers.IRRELEVANT)
        and not any(says(mark) is None for mark in marks[column])
    )
    named = (column for column in answered if is_about_relevance(column.name))
    found = next(named, None) or next(worded, None)
    return Ticks(found, noes_among(marks[found])) if found else None


def find_ticks(marks: dict[Column, Counter[str]], *, named: bool = False) -> list[Ticks]:
    """The columns that hold mostly ticks. A stray mark in one is refused later, not dropped."""
    marks = {
        column: seen
        for column, seen in marks.items()
        if named or not BOOKKEEPING.search(_words(column.name))
    }
    found = [column.position for column, seen in marks.items() if _mostly(seen, Says.YES)]
    # Between two tick columns, one with as many doubts as ticks is a tick column too.
    return [
        Ticks(column, noes_among(seen))
        for column, seen in marks.items()
        if column.position in found
        or (found and found[0] < column.position < found[-1] and Says.YES in map(says, seen))
    ]


def noes_among(marks: Iterable[str]) -> frozenset[str]:
    """`o` and `x`, or `+` and `-`, are yes and no where a column has both."""
    keys = set(map(_mark, marks))
    crosses = answers.CROSSES if keys & answers.CIRCLES_AND_TICKS else frozenset()
    return crosses | ({"-"} if "+" in keys else set())


def _mostly(seen: Counter[str], *wanted: Says) -> bool:
    strays = [mark for mark in seen if says(mark) is None]
    is_a_count = any(_mark(mark).replace(".", "").isdigit() for mark in strays)
    count = sum(
        times
        for mark, times in seen.items()
        if says(mark) in wanted and not (is_a_count and _mark(mark)[:1].isdigit())
    )
    return count > 0 and count >= sum(seen[mark] for mark in strays)


def _mark(cell: object) -> str:
    return "" if cell is None else answers.answer_key(str(cell)[: answers.LONGEST_ANSWER])


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()).strip()
