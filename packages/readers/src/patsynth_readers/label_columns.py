"""Where a table keeps its labels: in lists, in tick columns, or in a column of relevance."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from patsynth_readers.evidence import CODE_SCHEME, Samples
from patsynth_readers.headers import Column, header_key, header_words
from patsynth_readers.labels import PATH_SEPARATOR
from patsynth_readers.phrases import quoted
from patsynth_readers.table import Table
from patsynth_readers.ticks import (
    Ticks,
    count_marks,
    find_relevance,
    find_ticks,
    is_about_relevance,
)

TEXT_FIELDS = ("title", "abstract", "claim")
CLASS_WORD = re.compile(
    r"\b(categor\w+|labels?|topics?|clusters?|class(es|ification)?|segments?|themes?|\w*kategorien?)$"
    r"|分类$|分類$|분류$|分支$"
)
NOT_THE_ANALYSTS = re.compile(
    r"\b(predicted|closest|us|uspc|ccl|dwpi|derwent|locarno|national|legal|status|kind|patent"
    r"|document|publication|search|citation|applicant|assignee|ecla|naics|nace|wipo)\b|国民|洛迦诺"
)


class LabelColumns(NamedTuple):
    lists: Sequence[Column] = ()
    ticks: Sequence[Ticks] = ()
    relevance: Ticks | None = None


def find_label_columns(table: Table, wanted: str | None, rows: int | None) -> LabelColumns:
    """`wanted` is the user's name for them. Ticks are looked for in the first `rows`, or in all."""
    lists = table.columns.get("labels", [])
    if wanted and table.has_column(wanted):
        return _named(table, lists, rows)
    if lists:
        # "Label 1" and "Label 2" belong together; "Tags" beside "Labels" is something else.
        stem = _stem(lists[0])
        kin = [each for each in lists if _stem(each) == stem]
        return LabelColumns(kin, relevance=_relevance_beside(table, rows))
    marks = _marks(table, table.spare_columns(), rows)
    if relevance := find_relevance(marks):
        del marks[relevance.column]
    if ticks := find_ticks(marks):
        return LabelColumns(ticks=_in_groups(table, ticks), relevance=relevance)
    return LabelColumns(_likely_classes(table, relevance), relevance=relevance)


def _named(table: Table, columns: Sequence[Column], rows: int | None) -> LabelColumns:
    marks = _marks(table, columns, rows)
    if relevance := find_relevance(marks):
        del marks[relevance.column]
        columns = [column for column in columns if column != relevance.column]
    if found := {each.column: each for each in find_ticks(marks, named=True)}:
        ticks = [found.get(column, Ticks(column)) for column in columns]
        return LabelColumns(ticks=_in_groups(table, ticks), relevance=relevance)
    return LabelColumns(columns, relevance=relevance or _relevance_beside(table, rows))


def _relevance_beside(table: Table, rows: int | None) -> Ticks | None:
    """The whole file is read for it only if a header or the first rows suggest one."""
    spare = table.spare_columns()
    early = find_relevance(count_marks(spare, table.sample))
    likely = [
        each for each in spare if is_about_relevance(each.name) or (early and each == early.column)
    ]
    return find_relevance(_marks(table, likely, rows))


def _likely_classes(table: Table, relevance: Ticks | None) -> list[Column]:
    """A column such as `Technology category`, where no header is known to mean labels."""
    samples = Samples(table)
    for column in table.spare_columns():
        words = header_words(column.name)
        if (
            CLASS_WORD.search(words)
            and not (NOT_THE_ANALYSTS.search(words) or CODE_SCHEME.search(words))
            and not (relevance and column == relevance.column)
            and samples.mostly(column, re.compile(r"[^\W\d]").match)
        ):
            table.doubts.append(
                f"{table.source}: the labels were taken from {quoted(column.name)}. If they are "
                "elsewhere, pass --column labels=HEADER."
            )
            return [column]
    return []


def _in_groups(table: Table, ticks: Sequence[Ticks]) -> list[Ticks]:
    """Each column's label is its path. A heading over all of them is no group."""
    groups = [table.groups.get(each.column.position, ()) for each in ticks]
    while all(groups) and len({path[0] for path in groups}) == 1:
        groups = [path[1:] for path in groups]
    return [
        each._replace(label=PATH_SEPARATOR.join((*path, " ".join(each.column.name.split()))))
        for each, path in zip(ticks, groups, strict=True)
    ]


def _marks(table: Table, columns: Sequence[Column], most: int | None) -> dict[Column, Counter[str]]:
    texts = [column.position for name in TEXT_FIELDS for column in table.columns.get(name, ())]
    rows = (
        cells
        for _, cells in islice(table.rows(), most)
        if not texts or any(cells[position] for position in texts)
    )
    return count_marks(columns, rows)


def _stem(column: Column) -> str:
    return header_key(column.name).rstrip("0123456789")
