"""Rows to CSV or xlsx, one at a time. Text stays text: nothing becomes a formula."""

import csv
import json
import locale
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from patsynth_core.errors import InputError
from patsynth_core.progress import note

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d*[.,]?\d*(?:[eE][+-]?\d+)?")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
EXCEL_ROWS, EXCEL_CHARACTERS, EXCEL_DIGITS = 1_048_576, 32_767, 15
ROWS_FOR_WIDTHS, FILTER_WIDTH, WIDEST, WIDEST_WRAPPED = 100, 5, 60, 30

Rows = Iterable[Sequence[object]]


def _text(cell: object) -> str:
    if isinstance(cell, list | tuple) and all(isinstance(each, str) for each in cell):
        return "; ".join(cell)
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


@cache
def list_separator() -> str:
    """The separator at which this user's Excel splits a CSV file: `;` in Germany, for one."""
    if sys.platform == "win32":
        import winreg

        settings = r"Control Panel\International"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, settings) as key:
            if winreg.QueryValueEx(key, "sList")[0] == ";":
                return ";"
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    has_decimal_comma = locale.localeconv()["decimal_point"] == ","
    locale.setlocale(locale.LC_NUMERIC, before)
    return ";" if has_decimal_comma else ","


def write_csv(path: Path, header: Sequence[str], rows: Rows, *, to_edit: bool = False) -> None:
    """A sheet `to_edit` is meant for Excel, and any other for programs, which expect commas."""

    def guarded(cell: object) -> str:
        text = _text(cell)
        return f"'{text}" if FORMULA_START.match(text) and not NUMBER.fullmatch(text) else text

    # Excel takes a file without the byte order mark for a local encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=list_separator() if to_edit else ",")
        writer.writerows(map(guarded, row) for row in chain([header], rows))


class Workbook:
    """Sheets that are written row by row, each with a frozen header and filters."""

    def __init__(self) -> None:
        import openpyxl

        self._book = openpyxl.Workbook(write_only=True)
        self._sheets: list[Sheet] = []

    def sheet(
        self,
        name: str,
        header: Sequence[str],
        hidden: Sequence[str] = (),
        in_view: Sequence[int] = (),
    ) -> "Sheet":
        self._sheets.append(Sheet(self._book.create_sheet(name), header, hidden, in_view))
        return self._sheets[-1]

    def save(self, path: Path) -> None:
        for each in self._sheets:
            each.finish()
        self._book.save(path)
        if shortened := sum(each.shortened for each in self._sheets):
            note(
                f"Warning: {shortened:,} cells were cut to Excel's {EXCEL_CHARACTERS:,} characters."
            )


class Sheet:
    """The first rows wait, since the columns' widths follow from them. `cells` is openpyxl's.

    `in_view` has the widths of the first columns, if those are to stay in view and wrap their text.
    """

    def __init__(
        self, cells: Any, header: Sequence[str], hidden: Sequence[str], in_view: Sequence[int]
    ) -> None:
        self.cells, self.rows, self.shortened = cells, 1, 0
        self._header, self._hidden, self._in_view = header, hidden, in_view
        self._waiting: list[Sequence[object]] | None = []

    def append(self, row: Sequence[object]) -> None:
        if self.rows == EXCEL_ROWS:
            raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows: write a .csv file instead.")
        self.rows += 1
        if self._waiting is None:
            self.cells.append(self._row(row))
        else:
            self._waiting.append(row)
            if len(self._waiting) == ROWS_FOR_WIDTHS:
                self._begin()

    def extend(self, rows: Rows) -> None:
        for row in rows:
            self.append(row)

    def finish(self) -> None:
        from openpyxl.utils import get_column_letter

        self._begin()
        self.cells.auto_filter.ref = f"A1:{get_column_letter(len(self._header))}{self.rows}"

    def _begin(self) -> None:
        from openpyxl.styles import Font, PatternFill
        from openpyxl.utils import get_column_letter

        if (waiting := self._waiting) is None:
            return
        self._waiting, frozen = None, len(self._in_view)
        self.cells.freeze_panes = f"{get_column_letter(frozen + 1)}2"
        for at, name in enumerate(self._header):
            lengths = sorted(len(_text(row[at])) for row in waiting if at < len(row)) or [0]
            width = max(len(name) + FILTER_WIDTH, lengths[len(lengths) * 9 // 10] + 2)
            width = min(width, WIDEST_WRAPPED if frozen else WIDEST)
            column = self.cells.column_dimensions[get_column_letter(at + 1)]
            column.width = self._in_view[at] if at < frozen else width
            column.hidden = name in self._hidden
        header = [self._text_cell(name) for name in self._header]
        for cell in header:
            cell.font, cell.fill = Font(name="Calibri", bold=True), PatternFill("solid", "DDE6F1")
        for row in (header, *map(self._row, waiting)):
            self.cells.append(row)

    def _row(self, row: Sequence[object]) -> list[Any]:
        cells: list[Any] = list(map(self._typed, row))
        if self._in_view:
            from openpyxl.cell.cell import Cell, WriteOnlyCell
            from openpyxl.styles import Alignment

            cells = [x if isinstance(x, Cell) else WriteOnlyCell(self.cells, x) for x in cells]
            # The column after the frozen ones wraps too, so that it can be read beside them.
            for at, cell in enumerate(cells):
                cell.alignment = Alignment(vertical="top", wrap_text=at <= len(self._in_view))
        return cells

    def _typed(self, cell: object) -> object:
        if cell is None or cell == "" or _excel_can_hold(cell):
            return None if cell == "" else cell
        return self._text_cell(cell)

    def _text_cell(self, cell: object) -> Any:
        from openpyxl.cell.cell import WriteOnlyCell

        text = NOT_IN_XML.sub(" ", _text(cell))
        self.shortened += len(text) > EXCEL_CHARACTERS
        written = WriteOnlyCell(self.cells, text[:EXCEL_CHARACTERS])
        written.data_type = "s"
        return written


@contextmanager
def new_workbook(path: Path) -> Iterator[Workbook]:
    """It is saved also after an error, which closes openpyxl's temporary files."""
    book = Workbook()
    try:
        yield book
    finally:
        book.save(path)


def write_xlsx(path: Path, header: Sequence[str], rows: Rows) -> None:
    with new_workbook(path) as book:
        book.sheet("Patents", header).extend(rows)


def _excel_can_hold(cell: object) -> bool:
    if isinstance(cell, datetime | time):
        return cell.tzinfo is None
    return isinstance(cell, date) or (
        isinstance(cell, int | float) and abs(cell) < 10**EXCEL_DIGITS
    )


SHEET_WRITERS: dict[str, Callable[[Path, Sequence[str], Rows], None]] = {
    ".csv": partial(write_csv, to_edit=True),
    ".xlsx": write_xlsx,
}
