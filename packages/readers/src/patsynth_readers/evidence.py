"""What the values of a column say about it, where its header says too little or the wrong thing."""

import re
from collections.abc import Callable, Mapping

from patsynth_core.documents import YEARS
from patsynth_readers.aliases import LEVELS
from patsynth_readers.answers import Says, says
from patsynth_readers.codes import codes_of
from patsynth_readers.facts import count_of, countries_of, office_of, status_of
from patsynth_readers.headers import Column, header_words
from patsynth_readers.numbers import id_of, parse_number
from patsynth_readers.phrases import quoted
from patsynth_readers.table import Table
from patsynth_readers.values import PLACEHOLDERS, text_of, year_of

MOST = 0.8
EMPTY = (PLACEHOLDERS - {"none"}) | {"[]"}
PROSE_CHARACTERS = 150
SERIAL = re.compile(r"(?:#|no\.? ?)?\d{1,5}(?:\.0?)?", re.IGNORECASE)
DATE = re.compile(r"\d{4}[-./]\d\d?[-./]\d\d?(?:[ T].*)?|\d\d?[-./]\d\d?[-./]\d{2,4}")
FULL_CODE = re.compile(r"\[?'?[A-HY] ?\d\d ?[A-Z][ -]{0,4}\d")
OTHER_PATENTS = re.compile(
    r"cit(ed|ing|ation)|\brefs\b|priorit|famil|closest|similar|related|parent|child|source"
    r"|equivalent|\bpct\b|\b(pi|ad|fd)\b|引用|引证|同族|优先|인용|우선|패밀리|優先"
)
CODE_SCHEME = re.compile(r"\b(ipcr?|cpc|ipk|cib)\b|(?<![a-z])(ipc|cpc)(?![a-z])|int cl")
AMBIGUOUS_CLASS = re.compile(r"(patent |main )?(classifications?|klassifikation)|分类|分類|분류")
APPLICANT = re.compile(r"applicant|assignee|patentee|proprietor|anmelder|申请人|出願人|출원인")
NO_NAME = re.compile(
    r"count|number|\b(no|id|code|type|city|state|region|address|date|nationality|sequence)\b"
    r"|cit(ed|ing)|国|地|数|类型|국적|주소|수$|코드"
)
PLACE_OF_A_PARTY = re.compile(r"applicant|assignee|inventor|owner|company|city|town|state|address")
FACT_TESTS: Mapping[str, Callable[[str], object]] = {
    **dict.fromkeys((*YEARS, "date"), year_of),
    "office": office_of,
    "legal_status": status_of,
    "priority_countries": countries_of,
    "citations": lambda text: count_of(text) is not None,
}
ANY_COUNTRY = {"country", "country code", "land", "pays", "país", "国家", "国名", "국가"}


def weigh_columns(table: Table, named: Mapping[str, str]) -> None:
    """Correct the table's columns by its first rows. A field that the user named stays."""
    samples = Samples(table)
    _release_ticks(table, samples, named)
    for field in (FACT_TESTS.keys() & table.columns.keys()) - named.keys():
        table.columns[field] = [
            column
            for column in table.columns[field]
            if not samples[column] or samples.mostly(column, FACT_TESTS[field])
        ]
    for field, weigh in WEIGHERS.items():
        # A name that this file lacks says nothing about it, but naming nothing does.
        is_named = field in named and (not named[field] or table.has_column(named[field]))
        if not is_named:
            table.columns[field] = weigh(table, samples)
    table.columns = {field: columns for field, columns in table.columns.items() if columns}


class Samples:
    """The filled cells of each column in the table's first rows, as short texts."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._texts: dict[Column, list[str]] = {}

    def __getitem__(self, column: Column) -> list[str]:
        if column not in self._texts:
            cells = (column.cell(row) for row in self._table.sample)
            shown = (
                text_of(cell) if column.path else str(cell) for cell in cells if cell is not None
            )
            texts = (text[:400].strip() for text in shown)
            self._texts[column] = [text for text in texts if text.casefold() not in EMPTY]
        return self._texts[column]

    def mostly(self, column: Column, holds: Callable[[str], object]) -> bool:
        texts = self[column][:: max(1, len(self[column]) // 50)]
        return sum(bool(holds(text)) for text in texts) > MOST * len(texts)

    def are_distinct(self, column: Column) -> bool:
        return len(set(self[column])) > len(self[column]) / 2


def _release_ticks(table: Table, samples: Samples, named: Mapping[str, str]) -> None:
    """Ticks under `Office` or `Level 2` are labels, whatever these headers mean elsewhere."""
    fields = {"office", "codes", "applicants", "year"}
    levels = [column for name in LEVELS for column in table.columns.get(name, ())]
    if any(samples.mostly(column, says) for column in levels):
        fields |= {"labels", *LEVELS}
    for field in (fields & table.columns.keys()) - named.keys():
        table.columns[field] = [
            column
            for column in table.columns[field]
            if not (all(map(says, samples[column])) and Says.YES in map(says, samples[column]))
        ]


def _is_publication(text: str) -> bool:
    """A number with its office, such as `EP1990001A1`."""
    if re.search(r"[Ee]\+?\d{1,2}$", text[:20]) and text[:1].isdigit():
        return False
    number = parse_number(id_of(text)) if text[:1] in "(" or text[:2].isupper() else None
    return bool(number and number.country and number.is_publication and len(number.serial) > 4)


def _ids(table: Table, samples: Samples) -> list[Column]:
    """Counts of rows and dates give way to patent numbers, under any header."""
    known = table.columns.get("id", [])
    numbers = [
        column
        for column in known
        if not samples.mostly(
            column, lambda text: SERIAL.fullmatch(text) or DATE.fullmatch(text) or _is_words(text)
        )
    ]
    unknown = [
        column
        for column in table.spare_columns()
        if not OTHER_PATENTS.search(header_words(column.name))
        and samples.mostly(column, _is_publication)
        and samples.are_distinct(column)
    ]
    if any(samples[column] for column in numbers):
        if unknown and not any(samples.mostly(column, _is_publication) for column in numbers):
            _point_out(table, unknown[0], "patent numbers", "id")
        return numbers
    # Orbit puts the number before every text.
    in_texts = [
        column
        for field in ("title", "abstract")
        for column in table.columns.get(field, ())
        if samples.mostly(column, lambda text: text[0] == "(" and _is_publication(text))
    ]
    return unknown[:1] or in_texts[:1] or [each for each in known if samples[each]][:1] or known


def _is_words(text: str) -> bool:
    return re.search(r"\d", text) is None and (" " in text or text.casefold() in ("yes", "no"))


def _office(table: Table, samples: Samples) -> list[Column]:
    """A plain `Country` after a name or a town is where someone lives."""
    return [
        column
        for column in table.columns.get("office", ())
        if not (
            header_words(column.name) in ANY_COUNTRY
            and column.position
            and PLACE_OF_A_PARTY.search(header_words(table.header[column.position - 1]))
        )
    ][:1]


def _codes(table: Table, samples: Samples) -> list[Column]:
    if known := table.columns.get("codes"):
        return known
    found = [
        column
        for column in table.spare_columns()
        if not OTHER_PATENTS.search(header_words(column.name))
        and samples.mostly(column, lambda text: FULL_CODE.match(text) and codes_of(text))
    ]
    for column in found:
        words = header_words(column.name)
        if CODE_SCHEME.search(words) or AMBIGUOUS_CLASS.fullmatch(words):
            return [column]
    # Under another header they may be the analyst's labels, which must not become a feature.
    for column in found[:1]:
        if not header_words(column.name).startswith(("predicted", "closest", "scores")):
            _point_out(table, column, "IPC or CPC codes", "codes")
    return []


def _labels(table: Table, samples: Samples) -> list[Column]:
    return table.columns.get("labels") or [
        column
        for column in table.spare_columns()
        if AMBIGUOUS_CLASS.fullmatch(header_words(column.name))
        and not samples.mostly(column, lambda text: re.match(r"[A-Z]?\d+[/.-]\d", text))
    ]


def _members(table: Table, samples: Samples) -> list[Column]:
    """Under the same headers stand counts, and under `Family` lists of members."""
    lists = [
        column
        for column in table.columns.get("family", ())
        if any(re.search(r"\d{5}.*[;|,\n]\s*[A-Z]{2}[ -]?\d", text) for text in samples[column])
    ]
    table.columns["family"] = [
        each for each in table.columns.get("family", ()) if each not in lists
    ]
    known = table.columns.get("members", [])
    return [each for each in (*known, *lists) if not samples.mostly(each, SERIAL.fullmatch)][:1]


def _applicants(table: Table, samples: Samples) -> list[Column]:
    return (
        table.columns.get("applicants")
        or [
            column
            for column in table.spare_columns()
            if APPLICANT.search(words := header_words(column.name))
            and not NO_NAME.search(words)
            and samples.mostly(column, re.compile(r"[^\W\d]{3}").search)
        ][:1]
    )


def _abstract(table: Table, samples: Samples) -> list[Column]:
    """Prose under an unknown header is not taken: an analyst's notes would give the labels away."""
    if known := table.columns.get("abstract"):
        return known
    for column in table.spare_columns():
        if samples.mostly(column, _is_prose) and not re.search(
            r"cit|\bnpl\b|closest|scores|predicted|inventor", header_words(column.name)
        ):
            _point_out(table, column, "long text", "abstract")
            break
    return []


def _is_prose(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    is_long = len(text) > (PROSE_CHARACTERS if text.isascii() else PROSE_CHARACTERS / 3)
    return is_long and letters > 0.7 * len(text) and text.count(";") < 5 and text[0] not in "[{"


def _point_out(table: Table, column: Column, content: str, field: str) -> None:
    table.doubts.append(
        f"{table.source}: the column {quoted(column.name)} seems to hold {content}, but was not "
        f"used. To use it, pass --column {quoted(f'{field}={column.name.strip()}', most=None)}."
    )


WEIGHERS: Mapping[str, Callable[[Table, Samples], list[Column]]] = {
    "id": _ids,
    "office": _office,
    "codes": _codes,
    "labels": _labels,
    "members": _members,
    "applicants": _applicants,
    "abstract": _abstract,
}
