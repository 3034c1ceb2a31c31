"""The one table reader: find the sheet and the header row, then give the rows below it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import cast

from patsynth_core.documents import FACTS
from patsynth_core.errors import InputError
from patsynth_readers.formats import explaining_failures, open_sheets
from patsynth_readers.formats.delimited import BAD_QUOTE
from patsynth_readers.formats.sheet import Merge, MergedDown, RawRow, Sheet
from patsynth_readers.headers import Column, find_columns, header_key, named_columns
from patsynth_readers.limits import (
    LONG_CELL,
    MAX_CELL_CHARACTERS,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_UNNAMED_COLUMNS,
    check_column_count,
)
from patsynth_readers.phrases import counted, listed, quoted
from patsynth_readers.values import fold, is_blank

HEADER_SEARCH_ROWS = 100
SAMPLE_ROWS = 300
MAY_REPEAT = ("labels", "members", "kind", "date", "unread", *FACTS)
ROW_CHECK = "row check"
ROW_START = re.compile(r"([A-Z]{2,3}[ -]?)?\d[\d /]*([ -]?[A-Z]\d?)?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """How to recognise a table: its header names a field of `needs[0]`, or else of `needs[1]`.

    With `any_header`, a table without such a header starts at its first full row.
    """

    aliases: Mapping[str, str]
    needs: Sequence[Sequence[str]]
    complaint: str
    how_to_choose: str = "Choose one with --sheet NAME."
    named: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    likely_sheets: Sequence[str] = ()
    any_header: bool = False


@dataclass(slots=True)
class Tally:
    """What one pass over a table met, other than plain data rows."""

    skipped: int = 0
    short: int = 0
    first_short: int = 0
    guessed_word: str = ""


@dataclass(kw_only=True)
class Table:
    """The header and rows of one sheet, with the `columns` that hold each field, best first.

    `groups` has the headings above each column's name. The header ends at the row `header_end`, and
    `notes_row` is a second header. In the columns `filled_down`, a merged cell fills all its rows.
    """

    source: str
    sheet: Sheet
    header: list[str]
    header_number: int
    columns: dict[str, list[Column]]
    top: list[RawRow]
    header_end: int = 0
    notes_row: int = 0
    groups: dict[int, tuple[str, ...]] = field(default_factory=dict)
    filled_down: set[int] = field(default_factory=set)
    unread_sheets: Sequence[str] = ()
    tally: Tally = field(default_factory=Tally)
    doubts: list[str] = field(default_factory=list)

    def place(self, number: int) -> str:
        sheet = f", sheet {quoted(self.sheet.name)}" if self.sheet.name else ""
        return f"{self.source}{sheet}, {self.sheet.unit} {number}"

    def has_column(self, wanted: str) -> bool:
        return bool(named_columns(self.header, wanted))

    def spare_columns(self) -> list[Column]:
        """The columns that hold no field."""
        used = {column.position for columns in self.columns.values() for column in columns}
        return [Column(at, name) for at, name in enumerate(self.header) if at not in used]

    @cached_property
    def sample(self) -> list[tuple[object, ...]]:
        """The first data rows."""
        return [cells for _, cells in islice(self.rows(), SAMPLE_ROWS)]

    @cached_property
    def merges(self) -> list[Merge]:
        with explaining_failures(self.source):
            return self.sheet.merges()

    def rows(self) -> Iterator[tuple[int, tuple[object, ...]]]:
        """Data rows, as wide as the header. Blank rows and repeats of the header are skipped."""
        self.tally = Tally()
        width = len(self.header)
        above = RawRow(0, ())
        merged = MergedDown(self.merges if self.filled_down else [], self.filled_down)
        with explaining_failures(self.source):
            for count, row in enumerate(self.sheet.rows()):
                if row.number <= max(self.header_number, self.header_end):
                    continue
                if row.fault:
                    raise InputError(f"{self.place(row.number)}: {row.fault}.")
                if all(map(is_blank, row.cells)) or self._is_framing(row):
                    self.tally.skipped += 1
                    continue
                self._check_cells(row, above)
                if count * width > MAX_CELLS:
                    raise InputError(
                        f"{self.place(row.number)}: more cells than the limit of {MAX_CELLS:,}. "
                        "Delete the columns that you do not need."
                    )
                if not (self.sheet.encoding.startswith("utf") or self.tally.guessed_word):
                    words = (word for cell in row.cells for word in str(cell).split())
                    self.tally.guessed_word = next((w for w in words if not w.isascii()), "")
                above = row
                cells = tuple(row.cells)
                if len(cells) != width:
                    cells = (*cells[:width], *[None] * (width - len(cells)))
                yield row.number, merged.filled(row.number, cells)

    def _is_framing(self, row: RawRow) -> bool:
        """Whether a row is a repeated header, or the ``` around a table pasted from a chat."""
        if row.number == self.notes_row or (len(row.cells) == 1 and row.cells[0] == "```"):
            return True
        if self.sheet.header is not None or self.header[0].strip() not in str(row.cells[0] or ""):
            return False
        return all(
            str(cell or "").strip('\ufeff" ') == name.strip()
            for cell, name in zip(row.cells, self.header, strict=False)
        )

    def _check_cells(self, row: RawRow, above: RawRow) -> None:
        width, count = len(self.header), len(row.cells)
        if not self.sheet.separator:
            if any(isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS for cell in row.cells):
                raise InputError(f"{self.place(row.number)}: {LONG_CELL}.")
            if not all(map(is_blank, row.cells[width:])):
                raise InputError(
                    f"{self.place(row.number)}: a cell lies beyond the last column. "
                    "Give its column a header, or clear it."
                )
        elif max(map(len, texts := cast("Sequence[str]", row.cells))) > MAX_CELL_CHARACTERS:
            raise InputError(f"{self.place(row.number)}: {LONG_CELL}.")
        elif any(self._swallows_rows(cell) for cell in texts if "\n" in cell):
            raise InputError(f"{self.place(row.number)}: {BAD_QUOTE}.")
        elif count > width:
            raise InputError(
                f"{self.place(row.number)}: {count} cells under a header of {width}. Put quotes "
                f"around the cell that holds {self.sheet.separator!r}."
            )
        elif count < width:
            # Typists leave out empty cells at the end. Two halves of one row are another matter.
            if 1 < len(above.cells) < width and len(above.cells) + count - 1 == width:
                raise InputError(
                    f"{self.place(above.number)}: {len(above.cells)} cells under a header of "
                    f"{width}, and the next line holds the rest. Put quotes around the cell with "
                    "the line break, or give each row all its separators."
                )
            self.tally.short += 1
            self.tally.first_short = self.tally.first_short or row.number

    def _swallows_rows(self, cell: str) -> bool:
        """Whether a cell holds whole rows, as it does between two stray quotes."""
        return any(
            line.count(self.sheet.separator) >= max(2, len(self.header) - 1)
            and ROW_START.fullmatch(line.partition(self.sheet.separator)[0])
            for line in cell.split("\n")[1:]
        )

    def warnings(self) -> Iterator[str]:
        yield from self.doubts
        if self.tally.guessed_word:
            yield (
                f"{self.source} is not UTF-8 and was read as {self.sheet.encoding}, which gives "
                f"{quoted(self.tally.guessed_word)}. If that looks wrong, save the file as UTF-8."
            )
        if self.tally.short:
            yield (
                f"{self.place(self.tally.first_short)}: fewer cells than the header has "
                f"({counted(self.tally.short, 'such row')}). The last columns were taken as "
                "empty; if another cell is the missing one, add its separator."
            )


def open_table(source: str, search: Search, sheets: Sequence[Sheet] = ()) -> Table:
    """Find the table in a file, or in the `sheets` that are in memory already."""
    sheets = sheets or open_sheets(source)
    asked = [sheet for sheet in sheets if search.sheet and fold(sheet.name) == fold(search.sheet)]
    sheets = asked or [sheet for sheet in sheets if not sheet.hidden]
    with explaining_failures(source):
        tops = [(sheet, list(islice(sheet.rows(), HEADER_SEARCH_ROWS))) for sheet in sheets]
    found = (
        [table for sheet, top in tops for table in _readings(source, sheet, top, search, needs)]
        for needs in search.needs
    )
    tables = next(filter(None, found), None)
    if not tables and search.any_header:
        tables = _first_full_rows(source, tops, search)
    if not tables:
        raise InputError(f"{source}: {_what_is_there(tops)} {search.complaint}")
    # A workbook that patsynth wrote has summaries beside its sheet of patents.
    if len(own := [table for table in tables if ROW_CHECK in table.header]) == 1:
        tables = [table for table in tables if table.sheet is own[0].sheet]
    names = list(dict.fromkeys(table.sheet.name for table in tables))
    if len(names) > 1:
        likely = {header_key(name) for name in search.likely_sheets}
        tables = [table for table in tables if header_key(table.sheet.name) in likely]
        if len({table.sheet.name for table in tables}) != 1:
            raise InputError(
                f"{source} has several tables that fit: {listed(names)}. {search.how_to_choose}"
            )
    best = max(tables, key=_likelihood)
    best.unread_sheets = [each.name for each in sheets if each.name != best.sheet.name]
    _refuse_twin_columns(best)
    _refuse_stray_columns(best)
    return best


def _first_full_rows(
    source: str, tops: list[tuple[Sheet, list[RawRow]]], search: Search
) -> list[Table]:
    """Each sheet, read from its first row of several cells, or else from its first."""
    tables = [
        min(found, key=lambda table: sum(map(bool, table.header)) < 2)
        for sheet, top in tops
        if (found := [x for x in _readings(source, sheet, top, search, ()) if any(x.header)])
    ]
    if tables and tables[0].sheet.separator:
        return [min(tables, key=lambda x: (sum(map(bool, x.header)) < 2, x.header_number))]
    return [each for each in tables if sum(map(bool, each.header)) > 1] or tables


def _likelihood(table: Table) -> tuple[int, ...]:
    return len(table.columns), sum(map(bool, table.header)), len(table.header)


def _readings(
    source: str, sheet: Sheet, top: list[RawRow], search: Search, needs: Sequence[str]
) -> Iterator[Table]:
    """The sheet, read from each of its first rows that could be the header."""
    candidates = top if sheet.header is None else [RawRow(0, sheet.header)]
    for row in candidates:
        header = ["" if cell is None else str(cell) for cell in row.cells[: MAX_COLUMNS + 1]]
        columns = find_columns(header, search.aliases, search.named)
        if columns.keys() & needs or not needs:
            below = [each.cells for each in top if each.number > row.number and each.cells]
            header += [""] * (_width(sheet, below, len(header)) - len(header))
            yield Table(
                source=source,
                sheet=sheet,
                header=header,
                header_number=row.number,
                columns=columns,
                top=top,
            )


def _width(sheet: Sheet, below: list[Sequence[object]], named: int) -> int:
    """The number of columns, with those under no header: notes, or after a last separator."""
    if not sheet.separator:
        ends = (
            next((at for at in reversed(range(len(cells))) if not is_blank(cells[at])), 0)
            for cells in below
        )
        return max(ends, default=0) + 1
    widths = Counter(len(cells) for cells in below if all(map(is_blank, cells[named:])))
    return max(widths, key=lambda width: (widths[width], -width), default=named)


def _refuse_twin_columns(table: Table) -> None:
    for name, columns in table.columns.items():
        if name not in MAY_REPEAT and table.header.count(columns[0].name) > 1:
            raise InputError(
                f"{table.place(table.header_number)}: two columns are called "
                f"{quoted(columns[0].name)}. Rename the one that is not the {name}."
            )


def _refuse_stray_columns(table: Table) -> None:
    place = table.place(table.header_number)
    check_column_count(place, len(table.header))
    if not table.sheet.separator and table.header.count("") > MAX_UNNAMED_COLUMNS:
        raise InputError(
            f"{place}: over {MAX_UNNAMED_COLUMNS} columns have no header. Clear the stray cells "
            "far to the right of the table."
        )


def _what_is_there(tops: list[tuple[Sheet, list[RawRow]]]) -> str:
    rows = (
        cells
        for sheet, top in tops
        for cells in ([row.cells for row in top[:10]] if sheet.header is None else [sheet.header])
    )
    # Of the rows with the most different short cells, the first is the likeliest header.
    filled = ([str(cell) for cell in cells if not is_blank(cell)] for cells in rows)
    likely = max(
        filled, key=lambda cells: len({cell for cell in cells if len(cell) < 60}), default=[]
    )
    return f"the columns seem to be {listed(likely, 20)}." if likely else "there are no rows."
