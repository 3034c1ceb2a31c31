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
# What `labels export` writes beside a patent and its labels.
EXPORTED = ("decided", "picked", "source", "by", "not asked")
CHECK_FORM = re.compile(r"([a-z_]+):(\w{6})\.(\w{6})\.(\w{6})(#?)(?:@(\d+))?")


@dataclass(frozen=True, slots=True)
class RowCheck:
    """A row's hidden record: how it was picked, and digests of three cells as they were written.

    With `id_is_ours`, the export had no ids, and those in the sheet only count its rows. `stamp` is
    the length of the log when the sheet was written, which tells a new sheet from an old one.
    """

    picked: str
    predicted: str
    names: str
    typed: str
    id_is_ours: bool
    stamp: str

    @classmethod
    def parse(cls, cell: object) -> "RowCheck | None":
        if not (found := CHECK_FORM.fullmatch(str(cell).strip())):
            return None
        return cls(found[1], found[2], found[3], found[4], bool(found[5]), found[6] or "")

    def __str__(self) -> str:
        digests = f"{self.predicted}.{self.names}.{self.typed}"
        return f"{self.picked}:{digests}{'#' * self.id_is_ours}@{self.stamp}"


def cell_digest(cell: object) -> str:
    """Digest a cell, ignoring what a spreadsheet does on its own, such as making 1.1 of 1.10."""
    if isinstance(cell, list | tuple):
        cell = ";".join(map(str, cell))
    text = fold("" if cell is None else str(cell)).lstrip("'")
    with suppress(ValueError):
        text = repr(float(text))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def own_column(header: Sequence[str], name: str) -> Column | None:
    """Find the newest column of that name. A sheet that is sorted again gains `scores (2)`."""
    spelling = re.compile(rf"{name}(?: \((\d{{1,9}})\))?", re.IGNORECASE)
    numbered = [
        (int(found[1] or 1), Column(at, each))
        for at, each in enumerate(header)
        if (found := spelling.fullmatch(each.strip()))
    ]
    return max(numbered)[1] if numbered else None


def added_columns(header: Sequence[str]) -> list[Column]:
    """The columns that patsynth added: the predictions, and all from the scores on."""
    columns = [Column(at, name) for at, name in enumerate(header)]
    first = next((each.position for each in columns if each.name == PREDICTED), len(header))
    scores = next((x.position for x in columns[first:] if x.name.startswith(SCORES)), first)
    return [x for x in columns if x.position >= scores or x.name.startswith((PREDICTED, NAMES))]


def typed_columns(header: Sequence[str]) -> list[Column]:
    return [Column(at, each) for at, each in enumerate(header) if header_key(each) == TYPED]


def typed_column(header: Sequence[str]) -> Column | None:
    return max(typed_columns(header), default=None)


def is_own_sheet(header: Sequence[str]) -> bool:
    """Whether this is the header of a sorted sheet or a review sheet."""
    return all(own_column(header, name) for name in (PREDICTED, SCORES)) or bool(
        own_column(header, CHECK)
    )
