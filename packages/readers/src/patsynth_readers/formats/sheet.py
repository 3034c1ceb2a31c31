"""What every format is reduced to: numbered rows of cells."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class RawRow(NamedTuple):
    """`fault` says why the row could not be parsed, which is harmless above the header."""

    number: int
    cells: Sequence[object]
    fault: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    """A worksheet, a dataset's split, or a text file read with one separator.

    `rows` starts from the top at each call. Formats with named fields give their `header`.
    """

    rows: Callable[[], Iterator[RawRow]]
    form: str
    unit: str = "row"
    name: str = ""
    hidden: bool = False
    separator: str = ""
    encoding: str = "utf-8"
    header: Sequence[str] | None = None


def aligned(
    records: Iterable[tuple[int, Mapping[str, object]]], header: Sequence[str]
) -> Iterator[RawRow]:
    for number, record in records:
        yield RawRow(number, [record.get(name) for name in header])
