"""Excel workbooks, through those parts of openpyxl that read values.

Its `load_workbook` refuses a sound workbook for a faulty colour, and fills each row up to the last
cell that has a style.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from patsynth_core.errors import InputError
from patsynth_readers.formats.sheet import Merge, RawRow, Sheet
from patsynth_readers.limits import MAX_RECORD_CHARACTERS, MAX_UNPACKING, check_size

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
STYLES = "xl/styles.xml"
LAST_ROW = 1_048_576
MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")


def sheets(path: Path) -> list[Sheet]:
    from openpyxl.reader.excel import ExcelReader

    # From memory, so that no open file outlives a stream that is read only in part.
    book = ExcelReader(io.BytesIO(path.read_bytes()), read_only=True, keep_links=False)
    _check_unpacked_size(path, book.archive)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        book.read_manifest()
        book.read_strings()
        book.read_workbook()
        found = list(book.parser.find_sheets())
    dates = _date_styles(book.archive)
    return [
        Sheet(
            rows=partial(_rows, book, part.target, dates),
            form="Excel workbook",
            name=sheet.name,
            hidden=sheet.state != "visible",
            merges=partial(_merges, book.archive, part.target),
        )
        for sheet, part in found
        if part.target in book.valid_files and "chartsheet" not in part.Type
    ]


def _check_unpacked_size(path: Path, archive: zipfile.ZipFile) -> None:
    size = sum(part.file_size for part in archive.infolist())
    check_size(str(path), size, " unpacked")
    if size > max(MAX_RECORD_CHARACTERS / 5, MAX_UNPACKING * path.stat().st_size):
        raise InputError(
            f"{path} unpacks to over {MAX_UNPACKING} times its size, so it is nearly all "
            "repetition. Copy the cells that hold patents to a new workbook."
        )


def _date_styles(archive: zipfile.ZipFile) -> set[int]:
    """The styles that show a number as a date. Without them a date is its number of days."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
    from openpyxl.xml.functions import fromstring

    try:
        styles = fromstring(archive.read(STYLES))
    except (KeyError, ParseError, SyntaxError):
        return set()
    formats = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    for each in styles.iterfind(f"{MAIN}numFmts/{MAIN}numFmt"):
        formats[each.get("numFmtId")] = each.get("formatCode")
    used = (
        formats.get(each.get("numFmtId")) for each in styles.iterfind(f"{MAIN}cellXfs/{MAIN}xf")
    )
    return {style for style, code in enumerate(used) if is_date_format(code)}


def _rows(book: Any, part: str, dates: set[int]) -> Iterator[RawRow]:
    from openpyxl.worksheet._reader import WorkSheetParser
    from openpyxl.xml.functions import iterparse

    parser = WorkSheetParser(None, book.shared_strings, True, book.wb.epoch, dates)
    above = 0
    with book.archive.open(part) as xml:
        for _, row in iterparse(xml):
            if row.tag != f"{MAIN}row":
                continue
            number = int(float(row.get("r", above + 1)))
            if not above < number <= LAST_ROW:
                raise ValueError(f"row {number} follows row {above}")
            yield from (RawRow(blank, ()) for blank in range(above + 1, number))
            yield RawRow(number, _cells(parser, row))
            above = number
            row.clear()


def _cells(parser: Any, row: Any) -> list[object]:
    """The row up to its last value."""
    cells: list[object] = []
    parser.col_counter = 0
    for element in row:
        # Taken out first, since openpyxl builds an object for each run of such a text.
        if (inline := element.find(f"{MAIN}is")) is not None:
            element.remove(inline)
        cell = parser.parse_cell(element)
        value = cell["value"] if inline is None else "".join(map(_run, inline))
        # pandas writes text that starts with `=` as a formula, which then has no result.
        if value is None and cell["data_type"] == "n" and (text := element.findtext(f"{MAIN}f")):
            value = f"={text}"
        if value is not None and value != "":
            cells += [None] * (cell["column"] - len(cells))
            cells[cell["column"] - 1] = value
    return cells


def _run(element: Any) -> str:
    """The text of a plain or a formatted run. A phonetic one only repeats it."""
    if element.tag == f"{MAIN}r":
        return str(element.findtext(f"{MAIN}t", ""))
    return str(element.text or "") if element.tag == f"{MAIN}t" else ""


def _merges(archive: zipfile.ZipFile, part: str) -> list[Merge]:
    """The merged cells. They follow the last row, so a search finds them sooner than parsing."""
    from openpyxl.utils import range_boundaries

    ranges: set[bytes] = set()
    with archive.open(part) as xml:
        tail = b""
        while block := xml.read(1 << 20):
            ranges.update(MERGED.findall(tail + block))
            tail = block[-50:]
    bounds = (range_boundaries(each.decode()) for each in ranges)
    return sorted(Merge(top, bottom, left - 1, right - 1) for left, top, right, bottom in bounds)
