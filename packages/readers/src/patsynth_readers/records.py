"""A file's rows once they are in memory."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from patsynth_core.documents import Document
from patsynth_readers.answers import Says
from patsynth_readers.rows import Row, RowStream


@dataclass(slots=True)
class Record:
    """A row's document. `has_id` is false where its id is only its place in the file.

    `says` is what the row answers apart from naming labels. `relatives` are the numbers of its
    family's members. `other_cells` is a hash of all that is no label, for rows without an id.
    `application` is the application's number, which may be the id too.
    """

    number: int
    document: Document
    has_id: bool
    says: Says = Says.NOTHING
    certain_id: bool = True
    relatives: tuple[str, ...] = ()
    other_cells: int | None = None
    application: str = ""

    @property
    def answered(self) -> bool:
        return bool(self.document.labels) or self.says is Says.NO


@dataclass(frozen=True, slots=True)
class LoadedFile:
    stream: RowStream
    records: list[Record]


def _digest(cells: list[object]) -> int:
    return int.from_bytes(hashlib.sha256(ascii(cells).encode()).digest()[:8])


def records_of(stream: RowStream) -> Iterator[tuple[Row, Record]]:
    others = [at for at in range(len(stream.header)) if at not in stream.label_positions]
    for row, (id, certain) in stream.identified():
        number, cells, document = row
        yield (
            row,
            Record(
                number,
                document,
                has_id=bool(id),
                says=stream.says(number, cells),
                certain_id=certain,
                relatives=stream.fields.relatives(number, cells),
                other_cells=None if id else _digest([cells[at] for at in others]),
                application=stream.fields.application(id, number, cells),
            ),
        )
