"""Excel 97 workbooks."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from patsynth_readers.formats.sheet import Merge, RawRow, Sheet


def sheets(path: Path) -> list[Sheet]:
    import xlrd

    load = partial(xlrd.open_workbook, path, logfile=io.StringIO(), ragged_rows=True)
    try:
        book = load(formatting_info=True)  # for the merged cells
    except Exception:  # a faulty style is no reason to refuse the values
        book = load()
    return [
        Sheet(
            rows=partial(_rows, sheet),
            form="Excel 97 workbook",
            name=sheet.name,
            hidden=bool(sheet.visibility),
            merges=partial(_merges, sheet),
        )
        for sheet in book.sheets()
    ]


def _merges(sheet: Any) -> list[Merge]:
    return [Merge(top + 1, end, left, right - 1) for top, end, left, right in sheet.merged_cells]


def _rows(sheet: Any) -> Iterator[RawRow]:
    import xlrd

    converters = {
        xlrd.XL_CELL_NUMBER: lambda value: int(value) if value.is_integer() else value,
        xlrd.XL_CELL_DATE: lambda value: xlrd.xldate_as_datetime(value, sheet.book.datemode),
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
    }
    for at in range(sheet.nrows):
        typed = zip(sheet.row_types(at), sheet.row_values(at), strict=True)
        yield RawRow(at + 1, [converters.get(kind, str)(value) for kind, value in typed])
