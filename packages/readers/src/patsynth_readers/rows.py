"""Each row of a table as a document."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_readers import values
from patsynth_readers.answers import Says
from patsynth_readers.codes import codes_of
from patsynth_readers.headers import PATENT_ALIASES, Column, header_key, named_columns
from patsynth_readers.numbers import family_of, id_of
from patsynth_readers.phrases import listed, quoted
from patsynth_readers.settings import ReadSettings
from patsynth_readers.table import Search, Table, open_table
from patsynth_readers.ticks import Ticks, count_marks, find_relevance, find_ticks

T = TypeVar("T")

TEXT_FIELDS = ("title", "abstract", "claim")
TICK_SAMPLE_ROWS = 1_000
TOTALS = re.compile(r"\b(totals?|sum|summe|count)\b|合计", re.IGNORECASE)


class Row(NamedTuple):
    """`number` is the line or row of the file. `cells` are the user's own values."""

    number: int
    cells: tuple[object, ...]
    document: Document


class RowStream:
    """The data rows of one file, read afresh each time it is iterated."""

    def __init__(
        self,
        table: Table,
        lists: Sequence[Column] = (),
        *,
        ticks: Sequence[Ticks] = (),
        relevance: Ticks | None = None,
    ) -> None:
        self.table = table
        self.header = tuple(table.header)
        self.label_columns = label_columns = [*lists, *(each.column for each in ticks)]
        self.ticks = ticks
        self.relevance = relevance
        self.checks_labels = True
        self.sources = {
            name: columns[:1] if name in ("id", "family") else columns
            for name, columns in (table.columns | {"labels": list(label_columns)}).items()
            if columns and (name != "sublabels" or (label_columns and not ticks))
        }
        if relevance:
            self.sources["relevance"] = [relevance.column]
        self.columns = {
            name: ", ".join(column.name.strip() for column in columns)
            for name, columns in self.sources.items()
        }
        # Derwent Innovation puts a title's translations into the same cell.
        self._titles_are_lists = any("dwpi" in header_key(name) for name in self.header)

    def __iter__(self) -> Iterator[Row]:
        for ordinal, (number, cells) in enumerate(self.table.rows(), start=1):
            yield Row(number, cells, self._document(ordinal, number, cells))

    def warnings(self) -> list[str]:
        """Doubts about the file, complete once it has been read to the end."""
        return list(self.table.warnings())

    def value(
        self, name: str, parse: Callable[[object], T], number: int, cells: Sequence[object]
    ) -> T:
        """A field, from the best of its columns that has anything in this row."""
        for column in self.sources.get(name, ()):
            if parsed := self._cell(column, parse, number, cells):
                return parsed
        return parse(None)

    def says(self, number: int, cells: Sequence[object]) -> Says:
        """What the row answers in its column of relevance, or by a "no" under every label."""
        if self._is_totals(cells):
            return Says.NOTHING
        if self.relevance:
            return self._cell(self.relevance.column, self.relevance.answer, number, cells)
        said = {self._cell(each.column, each.tick, number, cells) for each in self.ticks}
        return Says.NO if said - {Says.NOTHING} == {Says.NO} else Says.NOTHING

    def _is_totals(self, cells: Sequence[object]) -> bool:
        """Whether this is the row below a table that counts its ticks."""
        texts = (column for name in TEXT_FIELDS for column in self.sources.get(name, ()))
        return not any(cells[each.position] for each in texts) and bool(TOTALS.search(str(cells)))

    def _document(self, ordinal: int, number: int, cells: Sequence[object]) -> Document:
        title = self.value("title", values.text_of, number, cells)
        abstract = self.value("abstract", values.abstract_of, number, cells)
        claim = self.value("claim", values.first_claim_of, number, cells)
        try:
            labels = () if self.ticks and self._is_totals(cells) else self._labels(number, cells)
        except InputError:
            if self.checks_labels:
                raise
            labels = ()
        return Document(
            id=self.value("id", id_of, number, cells) or str(ordinal),
            title=title.partition(" | ")[0] if self._titles_are_lists else title,
            abstract=abstract,
            claim=claim,
            labels=labels,
            codes=self.value("codes", codes_of, number, cells),
            family=self.value("family", family_of, number, cells) or None,
            year=self.value("year", values.year_of, number, cells),
            applicants=self.value("applicants", values.applicants_of, number, cells),
            extra="\n".join(
                text
                for column in self.sources.get("extra", ())
                if (text := self._cell(column, values.text_of, number, cells))
            ),
        )

    def _labels(self, number: int, cells: Sequence[object]) -> tuple[str, ...]:
        if self.ticks:
            return tuple(
                " ".join(each.column.name.split())
                for each in self.ticks
                if self._cell(each.column, each.tick, number, cells) is Says.YES
            )
        labels = [
            label
            for column in self.label_columns
            for label in self._cell(column, values.labels_of, number, cells)
        ]
        below = self.value("sublabels", values.labels_of, number, cells) if labels else ()
        if below and len(labels) not in (1, len(below)):
            raise InputError(
                f"{self.table.place(number)}: it is unclear which of {listed(labels)} is the "
                f"parent of {listed(below)}. Write labels as 'Parent > Child; Parent > Child'."
            )
        if below:
            labels = [f"{labels[at % len(labels)]} > {child}" for at, child in enumerate(below)]
        return tuple(dict.fromkeys(labels))

    def _cell(
        self, column: Column, parse: Callable[[object], T], number: int, cells: Sequence[object]
    ) -> T:
        cell = cells[column.position]
        for key in column.path:
            cell = cell.get(key) if isinstance(cell, dict) else None
        try:
            return parse(cell)
        except values.CellError as error:
            place = f"{self.table.place(number)}, column {quoted(column.name)}"
            raise InputError(f"{place}: {error}.") from error


def stream_rows(source: str, settings: ReadSettings) -> RowStream:
    """Every data row, in order and unmerged, with its labels as written."""
    table = open_patents(source, settings)
    check_settings_apply([table], settings)
    stream = with_labels(table, settings, sample=TICK_SAMPLE_ROWS)
    stream.checks_labels = False
    return stream


def open_patents(
    source: str,
    settings: ReadSettings,
    *,
    likely_sheets: Sequence[str] = (),
    aliases: Mapping[str, str] = PATENT_ALIASES,
    text_optional: bool = False,
) -> Table:
    search = Search(
        aliases=aliases,
        needs=[TEXT_FIELDS, ["id"]] if text_optional else [TEXT_FIELDS],
        complaint="No title, abstract or claim was found. Name one with --column title=HEADER, "
        "or add a header row.",
        named={str(name): header for name, header in settings.columns.items()},
        sheet=settings.sheet,
        likely_sheets=likely_sheets,
    )
    return open_table(source, search)


def with_labels(table: Table, settings: ReadSettings, sample: int | None = None) -> RowStream:
    """Find where the labels are: in lists or else in tick columns, and a column of relevance."""
    lists = table.columns.get("labels", [])
    wanted = settings.columns.get("labels")
    if wanted == "" or settings.labels_from_codes:
        return RowStream(table)
    used = {column.position for columns in table.columns.values() for column in columns}
    spare = [Column(at, name) for at, name in enumerate(table.header) if at not in used]
    if wanted and named_columns(table.header, wanted):
        marks = _marks(table, [*lists, *spare], sample)
        named = {column: marks[column] for column in lists if column in marks}
        relevance = find_relevance(named)
        lists = [column for column in lists if not relevance or column != relevance.column]
        named = {column: named[column] for column in lists if column in named}
        if found := {each.column: each for each in find_ticks(named, named=True)}:
            ticks = [found.get(column, Ticks(column)) for column in lists]
            return RowStream(table, ticks=ticks, relevance=relevance)
        others = {column: marks[column] for column in spare if column in marks}
        return RowStream(table, lists, relevance=relevance or find_relevance(others))
    marks = _marks(table, spare, sample)
    if relevance := find_relevance(marks):
        del marks[relevance.column]
    if lists:
        # "Label 1" and "Label 2" belong together; "Tags" beside "Labels" is something else.
        kin = [column for column in lists if _stem(column) == _stem(lists[0])]
        return RowStream(table, kin, relevance=relevance)
    return RowStream(table, ticks=find_ticks(marks), relevance=relevance)


def check_settings_apply(tables: Sequence[Table], settings: ReadSettings) -> None:
    """A named sheet or column need not be in every file, but one that is in none is a slip."""
    sources = ", ".join(dict.fromkeys(table.source for table in tables))
    sheets = [name for table in tables for name in (table.sheet.name, *table.unread_sheets) if name]
    if settings.sheet and sheets and values.fold(settings.sheet) not in map(values.fold, sheets):
        raise InputError(
            f"{sources}: there is no sheet {quoted(settings.sheet)}. "
            f"Give --sheet one of {listed(sheets)}."
        )
    for name, wanted in settings.columns.items():
        if wanted and not any(named_columns(table.header, wanted) for table in tables):
            headers = dict.fromkeys(each for table in tables for each in table.header if each)
            raise InputError(
                f"{sources}: there is no column {quoted(wanted)}. "
                f"Give --column {name}= one of {listed(headers, 40)}."
            )


def _marks(
    table: Table, candidates: Sequence[Column], sample: int | None
) -> dict[Column, Counter[str]]:
    texts = [column.position for name in TEXT_FIELDS for column in table.columns.get(name, ())]
    rows = (
        cells
        for _, cells in islice(table.rows(), sample)
        if not texts or any(cells[position] for position in texts)
    )
    return count_marks(candidates, rows)


def _stem(column: Column) -> str:
    return header_key(column.name).rstrip("0123456789")
