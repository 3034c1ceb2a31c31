"""Sorted rows that wait on disk until all are known."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from patsynth.results.sorted_rows import SortedRow


class Spool:
    """A list in a private file, which only this process has written."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._starts = file, [0]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def append(self, row: SortedRow) -> None:
        self._file.seek(self._starts[-1])
        pickle.dump(row, self._file)
        self._starts.append(self._file.tell())

    def __getitem__(self, position: int) -> SortedRow:
        self._file.seek(self._starts[position])
        row: SortedRow = pickle.load(self._file)
        return row


@contextmanager
def spooling() -> Iterator[Spool]:
    with TemporaryFile() as file:
        yield Spool(file)
