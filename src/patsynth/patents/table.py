"""The table that says which patent a row is, and which family a patent is in."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final

import numpy as np

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Document
from patsynth_readers.families import group_families, with_family_names
from patsynth_readers.merging import Patent, PatentIndex, with_unique_ids
from patsynth_readers.records import LoadedFile, Record
from patsynth_readers.values import fold

HELD_OUT: Final = ("validation", "test")


@dataclass(frozen=True, slots=True)
class PatentRef:
    """The numbers and text by which a decision knows its patent. The fields are a `Record`'s."""

    document: Document
    has_id: bool
    certain_id: bool = True
    relatives: tuple[str, ...] = ()
    other_cells: int | None = None
    application: str = ""

    @classmethod
    def of(cls, patent: Patent) -> "PatentRef":
        first = patent.mentions[0][1]
        relatives = dict.fromkeys(x for _, record in patent.mentions for x in record.relatives)
        return cls(
            replace(patent.document, labels=()),
            bool(patent.number),
            first.certain_id,
            tuple(relatives),
            None if patent.number else first.other_cells,
            first.application,
        )

    @property
    def record(self) -> Record:
        return Record(
            0,
            self.document,
            self.has_id,
            certain_id=self.certain_id,
            relatives=self.relatives,
            other_cells=self.other_cells,
            application=self.application,
        )


@dataclass(frozen=True, slots=True)
class TableFile:
    """A file whose patents are in the table, by its name in params.yaml and the tab asked for."""

    path: str
    tab: str
    role: str
    loaded: LoadedFile


def fullest_first(document: Document) -> tuple[int, str]:
    """Sort key that picks the member to stand for a family: the one with the most text."""
    return -len(document.text), document.id


class PatentTable:
    """The patents of a project's files, and of any file that is joined to them.

    A patent is known by its row. Rows keep their numbers as the table grows, and `version` counts
    how often it has. `files` are by the number that a patent's `mentions` give.
    """

    def __init__(self) -> None:
        self._index = PatentIndex()
        self.patents = self._index.patents
        self.files: dict[int, TableFile] = {}
        self.version = 0

    def __len__(self) -> int:
        return len(self.patents)

    def name_last_file(self, file: TableFile) -> None:
        """Record that the rows which were joined last are from this file of the project."""
        self.files[len(self._index.roles) - 1] = file

    def join(self, records: Sequence[Record], role: str = "joined") -> list[int]:
        """Return the row of each record's patent. Patents that are new get rows at the end."""
        for name in CACHED:
            vars(self).pop(name, None)
        self.version += 1
        return self._index.add(records, role)

    def fill_caches(self) -> None:
        """Fill the caches now, so that the first question is answered at once."""
        for name in set(CACHED) - {"_by_text"}:
            getattr(self, name)

    def find(self, patent: PatentRef) -> int | None:
        return self._index.find(patent.record)

    def find_by_text(self, patent: PatentRef) -> list[int]:
        """The rows that have the patent's abstract, or else its title, whatever their numbers."""
        texts = filter(None, (patent.document.abstract, patent.document.title))
        return next(filter(None, (self._by_text.get(hash(fold(x))) for x in texts)), [])

    @cached_property
    def _by_text(self) -> dict[int, list[int]]:
        rows: dict[int, list[int]] = {}
        for row, patent in enumerate(self.patents):
            for text in {patent.document.title, patent.document.abstract} - {""}:
                rows.setdefault(hash(fold(text)), []).append(row)
        return rows

    def ref(self, row: int) -> PatentRef:
        return PatentRef.of(self.patents[row])

    def role(self, row: int) -> str:
        """The role of the file that keeps the patent."""
        return self._index.roles[self.patents[row].owner]

    def files_of(self, row: int) -> list[TableFile]:
        return [self.files[file] for file, _ in self.patents[row].mentions if file in self.files]

    @cached_property
    def family(self) -> Integers:
        """Each row's family, which is known by its first row."""
        return np.array(group_families(self.patents), dtype=int)

    @cached_property
    def documents(self) -> list[Document]:
        """Each row's document, with its family's name, and with an id that no other has."""
        documents = with_family_names(self.patents, self.family.tolist())
        unique = with_unique_ids([each for each in documents if each.text])
        return [next(unique) if each.text else each for each in documents]

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        families: dict[int, list[int]] = {}
        for row in np.flatnonzero(self.family != np.arange(len(self))).tolist():
            families.setdefault(first := int(self.family[row]), [first]).append(row)
        for rows in families.values():
            rows.sort(key=lambda row: fullest_first(self.patents[row].document))
        return families

    def members(self, row: int) -> list[int]:
        """The rows of this row's family. The first stands for it."""
        return self._members.get(int(self.family[row])) or [row]

    @property
    def unit(self) -> str:
        """The word for what is counted: "families", or "patents" if no family has two members."""
        return "families" if self._members else "patents"

    @cached_property
    def has_text(self) -> Bools:
        return np.array([bool(each.document.text) for each in self.patents], dtype=bool)

    @cached_property
    def stands_for_family(self) -> Bools:
        marks = np.ones(len(self), dtype=bool)
        marks[[row for rows in self._members.values() for row in rows[1:]]] = False
        return marks

    @cached_property
    def held_out(self) -> Bools:
        """Marks the rows whose family is in the validation or test file."""
        rows = [row for row in range(len(self)) if self.role(row) in HELD_OUT]
        return np.isin(self.family, self.family[rows])

    @cached_property
    def can_be_reviewed(self) -> Bools:
        return self.has_text & ~self.held_out

    @cached_property
    def keys(self) -> list[str]:
        """A name for each row that stays the same when the table is built again."""
        keys: dict[str, None] = {}
        for document in (each.document for each in self.patents):
            key = _digest(f"{document.id}\n{document.title}")
            while key in keys:
                key = _digest(key + document.text)
            keys[key] = None
        return list(keys)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}


CACHED = [name for name, each in vars(PatentTable).items() if isinstance(each, cached_property)]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
