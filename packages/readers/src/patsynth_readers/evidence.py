"""Choose each field's columns by their values, among those that the headers allow."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from patsynth_core.documents import FACTS
from patsynth_core.errors import InputError
from patsynth_readers import field_tests
from patsynth_readers.aliases import LEVELS
from patsynth_readers.answers import Says, says
from patsynth_readers.field_tests import (
    FIELD_TESTS,
    OTHER_PATENTS,
    PERSON,
    PRIORITY,
    is_prose,
    publication_in,
    whole_codes_in,
)
from patsynth_readers.headers import ENGLISH, Column, header_words
from patsynth_readers.phrases import listed, quoted
from patsynth_readers.table import Table
from patsynth_readers.values import PLACEHOLDERS, CellError, is_missing, text_of

# The share of a column's values that must pass where its header is unknown, and where it is known.
MOST, SOME = 0.8, 0.3
VALUES_TESTED = 50
# Under a header that names the field, an abstract or a claim may be this short.
SHORTEST_TEXT = 40
ANY_COUNTRY = {"country", "country code", "land", "pays", "país", "国家", "国名", "국가"}
PLACE_OF_A_PARTY = re.compile(rf"{PERSON}|company|city|town|state|address")
NUMBER_WORD = re.compile(r"\b(no|nr|num|number|id|serial|key)\b|号|號|번호")
NO_OWN_NUMBER = rf"{PRIORITY}|{PERSON}|figure|image|drawing|\bad\b"
# Of several columns that pass, the first of these that only some headers have decides.
PREFERRED = (
    ENGLISH.pattern,
    r"standard|normali|harmoni|clean|current|标准|当前",
    r"earliest|first|\bmain claim|最早",
    r"\bcpc",
    r"\b(all|full)\b",
    field_tests.PUBLICATION,
    r"patent",
    field_tests.APPLICATION,
)


class Samples:
    """The filled cells of each column in the table's first rows, as short texts."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._texts: dict[Column, list[str]] = {}

    def __getitem__(self, column: Column) -> list[str]:
        if column not in self._texts:
            texts = (_start_of(column, row) for row in self._table.sample)
            self._texts[column] = [text for text in texts if not _is_empty(text)]
        return self._texts[column]

    def read(self, column: Column, test: Callable[[str], object]) -> list[object]:
        """Apply the test to a spread of the column's values."""
        found: list[object] = []
        for text in self[column][:: max(1, len(self[column]) // VALUES_TESTED)]:
            with suppress(CellError):  # It is reported with its place when the row is read.
                found.append(test(text))
        return found

    def mostly(self, column: Column, test: Callable[[str], object], share: float = MOST) -> bool:
        found = self.read(column, test)
        return sum(map(bool, found)) > share * len(found)

    def are_ticks(self, column: Column) -> bool:
        return all(map(says, self[column])) and Says.YES in map(says, self[column])


@lru_cache(maxsize=1024)
def _is_empty(text: str) -> bool:
    return text.casefold() in PLACEHOLDERS or is_missing(text)


def _start_of(column: Column, row: Sequence[object]) -> str:
    cell = column.cell(row)
    if isinstance(cell, list | tuple | dict | float):
        with suppress(CellError):
            cell = text_of(cell)
    return "" if cell is None else str(cell)[:400].strip()


def weigh_columns(table: Table, named: Mapping[str, str]) -> None:
    """Correct the table's columns by its first rows. A field that the user named stays."""
    samples, by_header = Samples(table), dict(table.columns)
    # A name that this file lacks says nothing about it, but naming nothing does.
    fixed = {field for field, name in named.items() if not name or table.has_column(name)}
    fields = [field for field in FIELD_TESTS if field not in fixed]
    _move_member_lists(table, samples, fixed)
    for field in fields:
        known = table.columns.get(field, ())
        table.columns[field] = [each for each in known if _may_hold(table, samples, field, each)]
    if "office" in fields:
        offices = [each for each in table.columns["office"] if not _is_a_home(table, each)]
        table.columns["office"] = offices[:1]
    table.columns["members"] = table.columns["members"][:1]
    for field in fields:
        if field == "id":
            table.columns[field] = _ids(table, samples, by_header.get("id", []))
        elif not table.columns[field]:
            table.columns[field] = _by_hint(table, samples, field)
    if "labels" not in fixed:
        _weigh_labels(table, samples)
    _point_out_unused(table, samples, [field for field in fields if not table.columns[field]])
    table.columns = {field: columns for field, columns in table.columns.items() if columns}


def _may_hold(table: Table, samples: Samples, field: str, column: Column) -> bool:
    """Whether a column's values allow what its header says. An empty one may be filled later."""
    if not samples[column]:
        return not (column.path and any(isinstance(x[column.position], str) for x in table.sample))
    is_label = field not in ("id", "citations") and samples.are_ticks(column)
    return not is_label and samples.mostly(column, FIELD_TESTS[field].read, SOME)


def two_columns_fit(table: Table, field: str, names: Sequence[str]) -> InputError:
    """The error for columns between which nothing decides. Each name is a value for the flag."""
    flags = " or ".join(_flag(field, name) for name in names[:4])
    return InputError(
        f"{table.source}: {listed(names)} could each be the {field.replace('_', ' ')}. "
        f"Choose with {flags}, or pass --column {field}= for none."
    )


def _flag(field: str, name: str) -> str:
    return f"--column {quoted(f'{field}={name.strip()}', most=None)}"


def _candidates(table: Table, hint: str, unless: str) -> list[Column]:
    """The unused columns whose header has the words `hint` and is about this patent."""
    return [
        column
        for column in table.spare_columns()
        if re.search(hint, words := header_words(column.name))
        and not re.search(f"{OTHER_PATENTS}|{unless}", words)
    ]


def _by_hint(table: Table, samples: Samples, field: str) -> list[Column]:
    read, hint, unless = FIELD_TESTS[field]
    columns = _candidates(table, hint, unless) if hint else []
    if field in ("abstract", "claim"):
        columns = [x for x in columns if samples.mostly(x, lambda y: is_prose(y, SHORTEST_TEXT))]
    return _one_of(table, samples, field, columns, whole_codes_in if field == "codes" else read)


def _one_of(
    table: Table,
    samples: Samples,
    field: str,
    columns: Sequence[Column],
    read: Callable[[str], object],
) -> list[Column]:
    """The one column that passes the test, if any. Columns that say the same count as one."""
    readings: dict[tuple[object, ...], Column] = {}
    for column in columns:
        if samples.mostly(column, read):
            readings.setdefault(tuple(samples.read(column, read)), column)
    passed = list(readings.values())
    for words in PREFERRED:
        passed = [each for each in passed if re.search(words, header_words(each.name))] or passed
    if len(passed) < 2:
        return passed
    error = two_columns_fit(table, field, [each.name for each in passed])
    if field not in FACTS:
        raise error
    # Patents can be sorted without a fact, so it is only left unread.
    table.doubts.append(str(error))
    return []


def _ids(table: Table, samples: Samples, by_header: list[Column]) -> list[Column]:
    """Choose the columns of ids. A patent number, even in a link, goes before a count of rows."""
    passed = table.columns["id"]
    # A count of rows is a poor id, but it is one.
    counts = [each for each in by_header if samples[each]][:1] or by_header
    spare = [each for each in _candidates(table, "", NO_OWN_NUMBER) if each not in by_header]
    numbers = [x for x in spare if len(set(samples[x])) > len(samples[x]) / 2]
    if any(samples[column] for column in passed):
        if not any(samples.mostly(column, publication_in) for column in passed):
            unused = (x for x in numbers if samples.mostly(x, _is_plain_publication))
            _point_out(table, next(unused, None), "patent numbers", "id")
        return passed
    offices = {each.position for each in table.columns.get("office", ())}
    bare = [
        column
        for column in spare
        if NUMBER_WORD.search(words := header_words(column.name))
        and (
            re.search(
                rf"{field_tests.PUBLICATION}|{field_tests.APPLICATION}|pat|doc|serial|专利", words
            )
            or column.position - 1 in offices
        )
    ]
    texts = [each for field in ("title", "abstract") for each in table.columns.get(field, ())]
    return (
        _one_of(table, samples, "id", numbers, _is_plain_publication)
        or _one_of(table, samples, "id", bare, _long_number)
        or [each for each in numbers if samples.mostly(each, publication_in)][:1]
        or [x for x in texts if samples.mostly(x, lambda y: y[0] == "(" and publication_in(y))][:1]
        or counts
    )


def _is_plain_publication(text: str) -> str:
    return "" if "://" in text else publication_in(text)


def _long_number(text: str) -> object:
    return re.search(r"\d[\d,/]{4}", text[:30]) and FIELD_TESTS["id"].read(text)


def _is_a_home(table: Table, column: Column) -> bool:
    """Whether a `Country` column is where someone lives: it follows a name or a town."""
    before = header_words(table.header[column.position - 1]) if column.position else ""
    return header_words(column.name) in ANY_COUNTRY and bool(PLACE_OF_A_PARTY.search(before))


def _move_member_lists(table: Table, samples: Samples, fixed: set[str]) -> None:
    """Take a `Family` column for the members, if it lists numbers and not one id."""
    for column in [] if "family" in fixed else table.columns.get("family", []):
        if any(re.search(r"\d{5}.*[;|,\n]\s*[A-Z]{2}[ -]?\d", text) for text in samples[column]):
            table.columns["family"] = [each for each in table.columns["family"] if each != column]
            table.columns["members"] = [*table.columns.get("members", ()), column]


def _weigh_labels(table: Table, samples: Samples) -> None:
    """Choose the columns that list labels. One with ticks is none, even if called `Class 1`."""
    lists = [column for name in ("labels", *LEVELS) for column in table.columns.get(name, ())]
    ticks = list(filter(samples.are_ticks, lists))
    numbered = [each for each in ticks if each.name.strip()[-1:].isdigit()]
    if len(numbered) > 1 or not set(ticks) <= set(table.columns.get("labels", ())):
        for name in ("labels", *LEVELS):
            table.columns[name] = [x for x in table.columns.get(name, ()) if x not in ticks]
    if not table.columns.get("labels"):
        table.columns["labels"] = [
            column
            for column in _candidates(table, field_tests.AMBIGUOUS_CLASS, PRIORITY)
            if not samples.mostly(column, re.compile(r"[A-Z]?\d+[/-]\d").match)
        ]


def _point_out_unused(table: Table, samples: Samples, missing: Sequence[str]) -> None:
    """Warn of unused codes or long text. They may be an analyst's, and give the labels away."""
    for field, content, test in (
        ("codes", "IPC or CPC codes", whole_codes_in),
        ("abstract", "long text", is_prose),
    ):
        columns = _candidates(table, "", f"{PRIORITY}|inventor") if field in missing else []
        _point_out(
            table, next((x for x in columns if samples.mostly(x, test)), None), content, field
        )


def _point_out(table: Table, column: Column | None, content: str, field: str) -> None:
    if column:
        table.doubts.append(
            f"{table.source}: the column {quoted(column.name)} seems to hold {content}, but was "
            f"not used. To use it, pass {_flag(field, column.name)}."
        )
