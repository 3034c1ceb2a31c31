"""A file's rows once they are in memory."""

from dataclasses import dataclass

from patsynth_core.documents import Document
from patsynth_readers.answers import Says
from patsynth_readers.numbers import id_of
from patsynth_readers.rows import Row, RowStream


@dataclass(slots=True)
class Record:
    """A row's document. `has_id` is false where its id is only its place in the file.

    `says` is what the row answers apart from naming labels.
    """

    number: int
    document: Document
    has_id: bool
    says: Says = Says.NOTHING

    @classmethod
    def of(cls, stream: RowStream, row: Row) -> "Record":
        has_id = bool(stream.value("id", id_of, row.number, row.cells))
        return cls(row.number, row.document, has_id, stream.says(row.number, row.cells))

    @property
    def answered(self) -> bool:
        return bool(self.document.labels) or self.says is Says.NO


@dataclass(frozen=True, slots=True)
class LoadedFile:
    stream: RowStream
    records: list[Record]
