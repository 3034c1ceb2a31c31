"""Rows to CSV or xlsx, one at a time. Text stays text: nothing becomes a formula."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from itertools import chain
from pathlib import Path

from patsynth_core.errors import InputError
from patsynth_core.progress import note

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d*[.,]?\d*(?:[eE][+-]?\d+)?")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
EXCEL_ROWS, EXCEL_CHARACTERS, EXCEL_DIGITS = 1_048_576, 32_767, 15

Rows = Iterable[Sequence[object]]


def _text(cell: object) -> str:
    if isinstance(cell, list | tuple) and all(isinstance(each, str) for each in cell):
        return "; ".join(cell)
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def write_csv(path: Path, header: Sequence[str], rows: Rows, hidden: Sequence[str] = ()) -> None:
    def guarded(cell: object) -> str:
        text = _text(cell)
        return f"'{text}" if FORMULA_START.match(text) and not NUMBER.fullmatch(text) else text

    # Excel takes a file without the byte order mark for a local encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(guarded, row) for row in chain([header], rows))


def write_xlsx(path: Path, header: Sequence[str], rows: Rows, hidden: Sequence[str] = ()) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Patents")
    sheet.freeze_panes = "A2"
    for position, name in enumerate(header, start=1):
        column = sheet.column_dimensions[get_column_letter(position)]
        column.width, column.hidden = 24, name in hidden
    shortened = 0

    def typed(cell: object) -> object:
        nonlocal shortened
        if cell is None or cell == "" or _excel_can_hold(cell):
            return None if cell == "" else cell
        text = NOT_IN_XML.sub(" ", _text(cell))
        shortened += len(text) > EXCEL_CHARACTERS
        written = WriteOnlyCell(sheet, text[:EXCEL_CHARACTERS])
        written.data_type = "s"
        return written

    try:
        for number, row in enumerate(chain([header], rows), start=1):
            if number > EXCEL_ROWS:
                raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows: write a .csv file instead.")
            sheet.append([typed(cell) for cell in row])
    finally:
        workbook.save(path)
    if shortened:
        note(
            f"Warning: {shortened:,} cells were cut to the {EXCEL_CHARACTERS:,} characters of xlsx."
        )


def _excel_can_hold(cell: object) -> bool:
    if isinstance(cell, datetime | time):
        return cell.tzinfo is None
    return isinstance(cell, date) or (
        isinstance(cell, int | float) and abs(cell) < 10**EXCEL_DIGITS
    )


SHEET_WRITERS = {".csv": write_csv, ".xlsx": write_xlsx}
