"""Each row of a table as a document."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from patsynth_core.documents import TEXT_FIELDS, Document
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.aliases import LEVELS, PATENT_ALIASES
from patsynth_readers.answers import Says
from patsynth_readers.evidence import weigh_columns
from patsynth_readers.fields import Fields, Identity
from patsynth_readers.formats.sheet import Sheet
from patsynth_readers.label_columns import LabelColumns, find_label_columns
from patsynth_readers.labels import PATH_SEPARATOR
from patsynth_readers.phrases import listed, quoted
from patsynth_readers.prose import without_markup
from patsynth_readers.settings import ReadSettings
from patsynth_readers.table import Search, Table, open_table
from patsynth_readers.tall_headers import read_whole_header
from patsynth_readers.values import fold, labels_of

TICK_SAMPLE_ROWS = 1_000
TOTALS = re.compile(r"\b(totals?|sum|summe|count)\b|合计", re.IGNORECASE)


class Row(NamedTuple):
    """A row's `number` in the file, the user's own `cells`, and the patent read from them."""

    number: int
    cells: tuple[object, ...]
    document: Document


class RowStream:
    """The data rows of one file, read afresh each time it is iterated."""

    def __init__(self, table: Table, labels: LabelColumns | None = None) -> None:
        lists, self.ticks, self.relevance, self.rivals = labels or LabelColumns()
        self.table = table
        self.fields = Fields(table)
        self.header = tuple(table.header)
        self.label_columns = [*lists, *(each.column for each in self.ticks)]
        self.checks_labels = True
        self._levels = [name for name in LEVELS if lists and name in table.columns]
        relevance = [self.relevance.column] if self.relevance else []
        found = table.columns | {"labels": self.label_columns, "relevance": relevance}
        self.sources = {
            name: columns[:1] if name == "family" else columns
            for name, columns in found.items()
            if columns and (name not in LEVELS or name in self._levels)
        }
        self.columns = {
            name: ", ".join(column.name.strip() for column in columns)
            for name, columns in self.sources.items()
        }
        # A label in a cell that is merged down the sheet belongs to each of its rows.
        table.filled_down = self.label_positions = {
            column.position
            for name in ("labels", "relevance", *LEVELS)
            for column in self.sources.get(name, ())
        }

    def __iter__(self) -> Iterator[Row]:
        return (row for row, _ in self.identified())

    def identified(self) -> Iterator[tuple[Row, Identity]]:
        """Each row and its own id. Without one, its document's id is its place among the rows."""
        for ordinal, (number, cells) in enumerate(self.table.rows(), start=1):
            identity = self.fields.identity(number, cells)
            try:
                labels = self._labels(number, cells)
            except InputError:
                if self.checks_labels:
                    raise
                labels = ()
            document = self.fields.document(identity.id or str(ordinal), labels, number, cells)
            yield Row(number, cells, document), identity

    def warnings(self) -> list[str]:
        """Doubts about the file, complete once it has been read to the end."""
        return list(self.table.warnings())

    def says(self, number: int, cells: Sequence[object]) -> Says:
        """What the row answers in its column of relevance, or by a "no" under every label."""
        if not (self.relevance or self.ticks) or self._is_totals(cells):
            return Says.NOTHING
        if self.relevance:
            return self.fields.cell(self.relevance.column, self.relevance.answer, number, cells)
        said = {each for _, each in self._ticked(number, cells)}
        return Says.NO if said - {Says.NOTHING} == {Says.NO} else Says.NOTHING

    def _is_totals(self, cells: Sequence[object]) -> bool:
        """Whether this is the row below a table that counts its ticks."""
        texts = (column for name in TEXT_FIELDS for column in self.sources.get(name, ()))
        return not any(cells[each.position] for each in texts) and bool(TOTALS.search(str(cells)))

    def _ticked(self, number: int, cells: Sequence[object]) -> list[tuple[str, Says]]:
        return [
            (each.label, self.fields.cell(each.column, each.tick, number, cells))
            for each in self.ticks
            if cells[each.column.position] not in (None, "")
        ]

    def _labels(self, number: int, cells: Sequence[object]) -> tuple[str, ...]:
        if self.ticks:
            ticked = () if self._is_totals(cells) else self._ticked(number, cells)
            return tuple({label: None for label, said in ticked if said is Says.YES})
        labels = [
            without_markup(label)
            for column in self.label_columns
            for label in self.fields.cell(column, labels_of, number, cells)
        ]
        for level in self._levels:
            below = self.fields.value(level, labels_of, number, cells) or ()
            labels = self._deepened(labels, [each for each in below if each != "none"], number)
        return tuple(dict.fromkeys(labels))

    def _deepened(self, labels: list[str], below: list[str], number: int) -> list[str]:
        if not (labels and below):
            return labels or below
        if len(labels) not in (1, len(below)):
            raise InputError(
                f"{self.table.place(number)}: it is unclear which of {listed(labels)} is the "
                f"parent of {listed(below)}. Write labels as 'Parent > Child; Parent > Child'."
            )
        return [
            f"{labels[at % len(labels)]}{PATH_SEPARATOR}{each}" for at, each in enumerate(below)
        ]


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
    sheets: Sequence[Sheet] = (),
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
    table = open_table(source, search, sheets)
    read_whole_header(table, search)
    weigh_columns(table, search.named)
    return table


def with_labels(
    table: Table,
    settings: ReadSettings,
    sample: int | None = None,
    taxonomy: Taxonomy | None = None,
) -> RowStream:
    wanted = settings.columns.get("labels")
    if wanted == "" or settings.labels_from_codes:
        return RowStream(table)
    return RowStream(table, find_label_columns(table, wanted, sample, taxonomy))


def check_settings_apply(tables: Sequence[Table], settings: ReadSettings) -> None:
    """Refuse a sheet or column that the settings name and that none of the tables has."""
    sources = ", ".join(dict.fromkeys(table.source for table in tables))
    sheets = [name for table in tables for name in (table.sheet.name, *table.unread_sheets) if name]
    if settings.sheet and sheets and fold(settings.sheet) not in map(fold, sheets):
        raise InputError(
            f"{sources}: there is no sheet {quoted(settings.sheet)}. "
            f"Give --sheet one of {listed(sheets)}."
        )
    for name, wanted in settings.columns.items():
        if wanted and not any(table.has_column(wanted) for table in tables):
            headers = dict.fromkeys(each for table in tables for each in table.header if each)
            raise InputError(
                f"{sources}: there is no column {quoted(wanted)}. "
                f"Give --column {name}= one of {listed(headers, 40)}."
            )
