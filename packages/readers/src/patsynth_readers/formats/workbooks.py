"""Excel workbooks, new and old."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from patsynth_readers.formats.sheet import RawRow, Sheet
from patsynth_readers.limits import check_size


def xlsx_sheets(path: Path) -> list[Sheet]:
    import openpyxl

    # From memory, so that no open file outlives a stream that is read only in part.
    packed = io.BytesIO(path.read_bytes())
    with zipfile.ZipFile(packed) as archive:
        check_size(str(path), sum(part.file_size for part in archive.infolist()), " unpacked")
        has_formulas = any(
            _holds_formula(archive, name) for name in archive.namelist() if "worksheets/" in name
        )
    load = partial(openpyxl.load_workbook, packed, read_only=True, keep_links=False)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
        results = load(data_only=True)
        formulas = load(data_only=False) if has_formulas else None
    return [
        Sheet(
            rows=partial(_xlsx_rows, sheet, formulas[sheet.title] if formulas else None),
            form="Excel workbook",
            name=sheet.title,
            hidden=sheet.sheet_state != "visible",
        )
        for sheet in results.worksheets
    ]


def _holds_formula(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as part:
        tail = b""
        while block := part.read(1 << 20):
            if b"</f>" in tail + block:
                return True
            tail = block[-3:]
    return False


def _xlsx_rows(results: Any, formulas: Any | None) -> Iterator[RawRow]:
    # Some exporters state too small a range, and openpyxl would stop there.
    results.reset_dimensions()
    rows = results.values
    if formulas is not None:
        formulas.reset_dimensions()
        rows = (list(map(_result, *pair)) for pair in zip(results, formulas.values, strict=True))
    for number, cells in enumerate(rows, start=1):
        yield RawRow(number, cells)


def _result(cell: Any, formula: object) -> object:
    """pandas writes text that starts with `=` as a formula, which then has no result."""
    return formula if cell.value is None and cell.data_type == "n" else cell.value


def xls_sheets(path: Path) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(path, logfile=io.StringIO())
    return [
        Sheet(
            rows=partial(_xls_rows, sheet),
            form="Excel 97 workbook",
            name=sheet.name,
            hidden=bool(sheet.visibility),
        )
        for sheet in book.sheets()
    ]


def _xls_rows(sheet: Any) -> Iterator[RawRow]:
    import xlrd

    converters = {
        xlrd.XL_CELL_NUMBER: lambda value: int(value) if value.is_integer() else value,
        xlrd.XL_CELL_DATE: lambda value: xlrd.xldate_as_datetime(value, sheet.book.datemode),
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
    }
    for number, cells in enumerate(sheet.get_rows(), start=1):
        yield RawRow(number, [converters.get(cell.ctype, str)(cell.value) for cell in cells])
