"""What every format is reduced to: numbered rows of cells."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class RawRow(NamedTuple):
    """A row's cells, or the `fault` that kept it from being parsed."""

    number: int
    cells: Sequence[object]
    fault: str = ""


class Merge(NamedTuple):
    """Merged cells, with both ends included. Rows count from 1 and columns from 0."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    """A worksheet, a dataset's split, or a text file read with one separator.

    `rows` starts from the top at each call. Formats with named fields give their `header`.
    With `one_office`, the numbers are told apart without the country beside them.
    """

    rows: Callable[[], Iterator[RawRow]]
    form: str
    unit: str = "row"
    name: str = ""
    hidden: bool = False
    separator: str = ""
    encoding: str = "utf-8"
    header: Sequence[str] | None = None
    one_office: bool = False
    merges: Callable[[], list[Merge]] = list


def aligned(
    records: Iterable[tuple[int, Mapping[str, object]]], header: Sequence[str]
) -> Iterator[RawRow]:
    for number, record in records:
        yield RawRow(number, [record.get(name) for name in header])


class MergedDown:
    """Gives the value of a cell that is merged over several rows to each of them."""

    def __init__(self, merges: Sequence[Merge], positions: set[int]) -> None:
        self._starts: dict[int, list[Merge]] = {}
        self._open: dict[int, tuple[int, object]] = {}
        for merge in merges:
            if merge.left in positions and merge.bottom > merge.top:
                self._starts.setdefault(merge.top, []).append(merge)

    def filled(self, number: int, cells: tuple[object, ...]) -> tuple[object, ...]:
        if not self._starts:
            return cells
        self._open = {at: held for at, held in self._open.items() if held[0] >= number}
        for merge in self._starts.get(number, ()):
            self._open[merge.left] = merge.bottom, cells[merge.left]
        return tuple(
            self._open[at][1] if at in self._open else each for at, each in enumerate(cells)
        )
