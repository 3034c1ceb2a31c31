"""The columns of a sorted or review sheet that `add` reads back, and the check of each row."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from patsynth_readers.headers import Column, header_key
from patsynth_readers.table import ROW_CHECK
from patsynth_readers.values import fold

TYPED = "labels"
PREDICTED = "predicted labels"
NAMES = "predicted names"
SCORES = "scores"
DECIDED_BY = "decided by"
CHECK = ROW_CHECK
EVIDENCE = ("closest patent", "closest title", "closest labels", "similarity")
ADDED = (PREDICTED, NAMES, SCORES, "status", *EVIDENCE, DECIDED_BY, "top score", CHECK)
PERSON = "person"
CHECK_FORM = re.compile(r"([a-z_]+):(\w{6})\.(\w{6})\.(\w{6})(#?)")


@dataclass(frozen=True, slots=True)
class Check:
    """How a row was picked, and digests of three cells as patsynth wrote them.

    With `id_is_ours`, the export had no ids, and those in the sheet only count its rows.
    """

    picked: str
    predicted: str
    names: str
    typed: str
    id_is_ours: bool

    @classmethod
    def of(cls, picked: str, cells: tuple[object, object, object], id_is_ours: bool) -> "Check":
        predicted, names, typed = map(cell_digest, cells)
        return cls(picked, predicted, names, typed, id_is_ours)

    @classmethod
    def parse(cls, cell: object) -> "Check | None":
        found = CHECK_FORM.fullmatch(str(cell).strip())
        return cls(found[1], found[2], found[3], found[4], bool(found[5])) if found else None

    def __str__(self) -> str:
        return f"{self.picked}:{self.predicted}.{self.names}.{self.typed}{'#' * self.id_is_ours}"


def cell_digest(cell: object) -> str:
    """Blind to what a spreadsheet does on its own, such as turning 1.10 into 1.1."""
    if isinstance(cell, list | tuple):
        cell = ";".join(map(str, cell))
    text = fold("" if cell is None else str(cell)).lstrip("'")
    with suppress(ValueError):
        text = repr(float(text))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def own_column(header: Sequence[str], name: str) -> Column | None:
    """The last of that name, since a sheet that is sorted again gains `scores (2)`."""
    spelling = re.compile(rf"{name}( \(\d+\))?", re.IGNORECASE)
    found = (Column(at, each) for at, each in enumerate(header) if spelling.fullmatch(each.strip()))
    return max(found, default=None)


def added_columns(header: Sequence[str]) -> list[Column]:
    """All of patsynth's own, which follow the user's."""
    columns = [Column(at, name) for at, name in enumerate(header)]
    first = next((each.position for each in columns if each.name == PREDICTED), len(header))
    return columns[first:]


def typed_column(header: Sequence[str]) -> Column | None:
    found = (Column(at, each) for at, each in enumerate(header) if header_key(each) == TYPED)
    return max(found, default=None)


def is_own_sheet(header: Sequence[str]) -> bool:
    return all(own_column(header, name) for name in (PREDICTED, SCORES)) or bool(
        own_column(header, CHECK)
    )
