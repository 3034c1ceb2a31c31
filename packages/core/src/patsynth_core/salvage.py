"""Reading the rows out of a damaged SQLite file.

SQL stops at the first bad page, and cannot reach what hangs below it. Here every page is tried on
its own, following https://www.sqlite.org/fileformat2.html.
"""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# SQLite's default. The file's own header, which also says it, may be what is damaged.
PAGE = 4096
TABLE_LEAF = 0x0D
NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
FIRST_STRING_TYPE = 12


def readable_rows(path: Path) -> Iterator[list[bytes]]:
    """The raw columns of each row that can still be parsed. Its content may yet be wrong."""
    if path.stat().st_size <= PAGE:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as pages:
        for start in range(PAGE, len(pages) - 8, PAGE):
            page = pages[start : start + PAGE]
            cells = int.from_bytes(page[3:5]) if page[0] == TABLE_LEAF else 0
            for pointer in range(8, min(8 + 2 * cells, PAGE), 2):
                with suppress(IndexError):
                    cell = page[int.from_bytes(page[pointer : pointer + 2]) :]
                    yield _columns(_record(cell, pages))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number at a position, and the position after it."""
    number = 0
    for position in range(at, at + 8):
        number = number << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return number, position + 1
    raise IndexError("no size is this large")


def _record(cell: bytes, pages: mmap.mmap) -> bytes:
    """A cell's bytes, with those that overflowed into a chain of other pages."""
    size, at = _varint(cell, 0)
    _, at = _varint(cell, at)
    most, least = PAGE - 35, (PAGE - 12) * 32 // 255 - 23
    if size <= most:
        return cell[at : at + size]
    local = least + (size - least) % (PAGE - 4)
    end = at + (local if local <= most else least)
    record, following, seen = bytearray(cell[at:end]), cell[end : end + 4], {0}
    while len(record) < size:
        if (number := int.from_bytes(following)) in seen:
            raise IndexError("the chain ends early, or runs in a circle")
        seen.add(number)
        page = pages[(number - 1) * PAGE : number * PAGE]
        following = page[:4]
        record += page[4:]
    return bytes(record[:size])


def _columns(record: bytes) -> list[bytes]:
    header, at = _varint(record, 0)
    columns, start = [], header
    while at < header:
        kind, at = _varint(record, at)
        size = (kind - FIRST_STRING_TYPE) // 2 if kind >= FIRST_STRING_TYPE else NUMBER_SIZES[kind]
        columns.append(record[start : start + size])
        start += size
    if start != len(record):
        raise IndexError("the columns do not fill the record")
    return columns
