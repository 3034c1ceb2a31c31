"""Columns of yes and no: one for each label, or one that says whether a patent is relevant."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from patsynth_readers import answers
from patsynth_readers.answers import Says, says
from patsynth_readers.headers import Column, header_words
from patsynth_readers.phrases import quoted
from patsynth_readers.values import CellError

MOST_MARKS = 20
CPC_SECTIONS = frozenset("ABCDEFGHY")
# Columns of yes and no, or of small counts, that describe the record and not its subject. One
# such word is enough.
BOOKKEEPING = re.compile(
    r"^(num|number of|no of|unnamed|s no|sl no|sr no)\b|\b(count|size|cited by)$|^$"
    r"|\b(patents?|publications?|grant(ed)?|applicants?|assignees?|inventors?|citations?|cited"
    r"|citing|litigat\w+|opposition|opposed|lapsed|expired|abandoned|withdrawn|pct|wo|triadic"
    r"|in force|legal|claims?|abstract|full text|filed|filing|reassigned|divisional|erteilt)\b"
    r"|\b(kind|ipcr?|cpc|asreview|annotat(or|ion)s?|is prior|prior knowledge)\b|^(sections?|prior)$"
    r"|(여부|유무|有無|有无|数量|次数|件数)|^是否|^(순번|번호|序号)$"
)
# These could be part of a label, so they count only where the header has no other word.
BOOKKEEPING_WORDS = """
    a an the of in is has have with any or to y n yes no alive dead active pending valid
    status synthetic reviewed checked done read verified labeled labelled off topic review
    comment comments note notes remark remarks index row kind rank score version pages
    family families member members simple extended priority published available availability
    licensed license licence sep standard essential duplicate translated translation english
    pdf drawing drawings figures flag flagged selected starred favorite favourite key
    important us ep cn jp kr equivalent continuation renewed maintained government interest
    text downloaded exclude excluded irrelevant not relevant by me own competitor seen owner
    train training test validation holdout split fold set"""
RELEVANCE = re.compile(
    r"(?<!not )(?<!non )(?<!nicht )\b(relevan[tczs]\w*|pertinen\w+|rilevan\w+|in scope|on topic)\b"
    r"|^(is |label |final |my )?(included?|inclusion|keep|hit|screening|decision|verdict)( y n)?$"
    r"|^asreview label$|релевант"
    r"|유효\s?(여부|특허)|^유효$|관련\s?(여부|성)|(?<!不)相[关關]|該否|適否|適合|要否"
)
NOT_A_PERSONS_ANSWER = re.compile(r"\b(predicted|prediction|score|rank|closest)\b")


class Ticks(NamedTuple):
    """A column of marks. `meanings` has those that mean something else here than elsewhere."""

    column: Column
    meanings: Mapping[str, Says] = MappingProxyType({})
    label: str = ""

    def answer(self, cell: object) -> Says:
        said = self.meanings.get(_mark(cell)) or says(cell) if self.meanings else says(cell)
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
    open_ = {column.position: seen for column, seen in marks.items() if not column.path}
    for cells in rows if open_ else ():
        for at in [at for at in open_ if cells[at] is not None and cells[at] != ""]:
            open_[at][str(cells[at])[: answers.LONGEST_ANSWER]] += 1
            if len(open_[at]) > MOST_MARKS:
                del open_[at]
        if not open_:
            break
    return {column: seen for column, seen in marks.items() if column.position in open_}


def is_about_relevance(name: str) -> bool:
    words = header_words(name)
    return bool(RELEVANCE.search(words)) and not NOT_A_PERSONS_ANSWER.search(words)


def find_relevance(marks: dict[Column, Counter[str]]) -> Ticks | None:
    """The column that says whether a patent is relevant, by its header or else by its words."""
    answered = [column for column, seen in marks.items() if _mostly(seen, Says.YES, Says.NO)]
    worded = (
        column
        for column in answered
        if not NOT_A_PERSONS_ANSWER.search(header_words(column.name))
        and set(map(_mark, marks[column])) & (answers.RELEVANT | answers.IRRELEVANT)
        and not any(says(mark) is None for mark in marks[column])
    )
    named = (column for column in answered if is_about_relevance(column.name))
    found = next(named, None) or next(worded, None)
    return Ticks(found, meanings_among(marks[found])) if found else None


def find_ticks(marks: dict[Column, Counter[str]], *, named: bool = False) -> list[Ticks]:
    """The columns that hold mostly ticks. A stray mark in one is refused later, not dropped."""
    marks = {
        column: seen for column, seen in marks.items() if named or not is_bookkeeping(column.name)
    }
    found = [column.position for column, seen in marks.items() if _mostly(seen, Says.YES)]
    # Between two tick columns, one with as many doubts as ticks is a tick column too.
    return [
        Ticks(column, meanings_among(seen))
        for column, seen in marks.items()
        if column.position in found
        or (found and found[0] < column.position < found[-1] and Says.YES in map(says, seen))
    ]


def is_bookkeeping(name: str) -> bool:
    words = header_words(name)
    return bool(BOOKKEEPING.search(words)) or (
        len(words) > 2 and set(words.split()) <= set(BOOKKEEPING_WORDS.split())
    )


def meanings_among(marks: Iterable[str]) -> dict[str, Says]:
    """The marks whose meaning depends on the others in their column.

    `x` is no beside `o`, and `-` beside `+`. Beside `0`, `-1` is a row that was not looked at.
    """
    keys = set(map(_mark, marks))
    crosses = answers.CROSSES if keys & answers.CIRCLES_AND_TICKS else frozenset()
    noes = dict.fromkeys(crosses | ({"-"} if "+" in keys else set()), Says.NO)
    return noes | dict.fromkeys(answers.MINUS_ONE if keys & answers.ZERO else (), Says.NOTHING)


def _mostly(seen: Counter[str], *wanted: Says) -> bool:
    strays = [mark for mark in seen if says(mark) is None]
    if strays and seen.keys() <= CPC_SECTIONS:
        return False
    is_a_count = any(_mark(mark).replace(".", "").isdigit() for mark in strays)
    count = sum(
        times
        for mark, times in seen.items()
        if says(mark) in wanted and not (is_a_count and _mark(mark)[:1].isdigit())
    )
    return count > 0 and count >= sum(seen[mark] for mark in strays)


def _mark(cell: object) -> str:
    return "" if cell is None else answers.answer_key(str(cell)[: answers.LONGEST_ANSWER])
