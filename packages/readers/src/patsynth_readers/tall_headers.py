"""Headers of several rows: groups above the columns' names, and a row of notes below them."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from patsynth_core.documents import YEARS
from patsynth_readers.aliases import PATENT_ALIASES
from patsynth_readers.answers import says
from patsynth_readers.formats.sheet import Merge, RawRow
from patsynth_readers.headers import find_columns, is_among
from patsynth_readers.table import Search, Table
from patsynth_readers.values import is_blank, is_missing

TALLEST = 5
ROWS_COMPARED = 20
ANCHORS = ("id", "title", "abstract", "claim")
DIGIT = re.compile(r"\d")


class Band(NamedTuple):
    """A heading and the columns that it spans, both ends included."""

    text: str
    left: int
    right: int


def read_whole_header(table: Table, search: Search) -> None:
    """Name each column by its lowest heading, and keep the headings above it as its groups."""
    if table.sheet.header is not None:
        return
    anchors = {each.position for field in ANCHORS for each in table.columns.get(field, ())}
    rows = {row.number: row for row in table.top}
    [at] = [at for at, number in enumerate(rows) if number == table.header_number]
    above = [*takewhile(_has_cells, reversed(table.top[max(0, at - TALLEST) : at]))][::-1]
    below: list[RawRow] = []
    for row in table.top[at + 1 : at + TALLEST]:
        if not _continues_header(row, below[-1] if below else table.top[at], anchors):
            break
        below.append(row)
    if above or below:
        block = [*above, table.top[at], *below]
        _name_columns(table, block, anchors)
        table.columns = find_columns(table.header, search.aliases, search.named)
        table.header_end = block[-1].number
    rest = [row for row in table.top[at + 1 + len(below) :] if _has_cells(row)][:ROWS_COMPARED]
    if rest and _is_second_header(table, rest[0], rest[1:]):
        table.notes_row = rest[0].number


def _has_cells(row: RawRow) -> bool:
    return not all(map(is_blank, row.cells)) and list(row.cells) != ["```"]


def _cell(row: RawRow, position: int) -> str:
    cell = row.cells[position] if position < len(row.cells) else None
    return "" if cell is None else " ".join(str(cell)[:600].split())


def _continues_header(row: RawRow, upper: RawRow, anchors: set[int]) -> bool:
    """Whether the row has no patent, and names columns that the row above leaves blank."""
    named = [at for at, cell in enumerate(row.cells) if not is_blank(cell)]
    return (
        anchors.isdisjoint(named)
        and any(not _cell(upper, at) for at in named)
        and not any(says(row.cells[at]) for at in named)
    )


def _name_columns(table: Table, block: Sequence[RawRow], anchors: set[int]) -> None:
    width = len(table.header)
    merges = [each for each in table.merges if block[0].number <= each.top <= block[-1].number]
    paths: list[list[str]] = [[] for _ in range(width)]
    starts: set[int] = set()
    for row in block:
        spans = {each.left: each for each in merges if each.top == row.number}
        bands = _bands(row, width, starts, spans, stretch=not merges and row is not block[-1])
        starts |= {band.left for band in bands}
        if row.number < table.header_number:
            bands = [
                band
                for band in bands
                if band.left > min(anchors)
                and anchors.isdisjoint(range(band.left, band.right + 1))
                and re.search(r"[^\W\d]", band.text)
            ]
            # A note above a column, or one above each, is no group.
            if all(band.left == band.right for band in bands) or (len(bands) < 2 and not spans):
                bands = [band for band in bands if not table.header[band.left].strip()]
                bands = [band._replace(right=band.left) for band in bands]
        for band in bands:
            for at in range(band.left, band.left + 1 if band.left in anchors else band.right + 1):
                paths[at].append(band.text)
    lowest = {
        at: text for row in block for at in range(width) if (text := _cell(row, at)) in paths[at]
    }
    for at, name in lowest.items():
        if name != " ".join(table.header[at][:600].split()):
            table.header[at] = name
        table.groups[at] = tuple(paths[at][: paths[at].index(name)])


def _bands(
    row: RawRow, width: int, starts: set[int], spans: Mapping[int, Merge], *, stretch: bool
) -> list[Band]:
    """The headings of a row. With `stretch`, each also spans the blank cells to its right."""
    bands: list[Band] = []
    for at in range(width):
        if text := _cell(row, at):
            bands.append(Band(text, at, min(spans[at].right, width - 1) if at in spans else at))
        elif stretch and bands and bands[-1].right == at - 1 and at not in starts:
            bands[-1] = bands[-1]._replace(right=at)
    return bands


def _is_second_header(table: Table, row: RawRow, others: Sequence[RawRow]) -> bool:
    """Whether the row has words where the others have numbers, and no text of a patent."""
    texts = [
        (field, _cell(row, columns[0].position))
        for field, columns in table.columns.items()
        if field in ANCHORS[1:]
    ]
    cells = [_cell(row, at) for at in range(len(table.header))]
    numbered = {
        at
        for at in range(len(cells))
        if sum(bool(DIGIT.search(_cell(other, at))) for other in others) > len(others) / 2
    }
    fields = ("id", "year", "date", *YEARS)
    numbers = {table.columns[field][0].position for field in fields if field in table.columns}
    if any(DIGIT.search(cells[at]) for at in numbers):
        return False
    worded = [at for at in numbers if at in numbered and not is_missing(cells[at])]
    no_patent = any(
        text and (is_among(text, PATENT_ALIASES[field]) or cells.count(text) > 2 - bool(worded))
        for field, text in texts
        if not is_missing(text)
    )
    return len(worded) > 1 or (no_patent and bool(worded or not numbers) and len(cells) > 1)
