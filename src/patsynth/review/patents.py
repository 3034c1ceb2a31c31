"""The patents that the page shows: all but those of the validation and test sets."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from patsynth.project.decisions.assembling import HELD_OUT, load_sheets, pool_since, project_sheets
from patsynth.project.decisions.history import History
from patsynth.project.decisions.log import Mention
from patsynth_core.arrays import Integers
from patsynth_core.documents import Document
from patsynth_readers.families import join_families
from patsynth_readers.merging import Finder, Patent, merge
from patsynth_readers.settings import DataSettings

TERM = re.compile(r'(-?)(?:"([^"]*)"?|(\S+))')


class Patents:
    """A patent is a row here, and a key in the page. Keys stay the same as files are added.

    `family` has the row of the member that is read for each row's family: the one with the most
    text. `held_out` marks the rows whose family is in the validation or test set. `since`
    is the entry of the log that brought the newest undecided patent.
    """

    def __init__(
        self, patents: Sequence[Patent], held_out: Sequence[Document] = (), since: int = 0
    ) -> None:
        self.since = since
        self.mentions = [Mention.of(each) for each in patents]
        self.documents = [each.document for each in self.mentions]
        self._finder = Finder(patents)
        self.keys: list[str] = []
        self.row_of: dict[str, int] = {}
        for row, document in enumerate(self.documents):
            key = _digest(f"{document.id}\n{document.title}")
            while key in self.row_of:
                key = _digest(key + document.text)
            self.keys.append(key)
            self.row_of[key] = row
        self._members = _families(self.mentions)
        self.family = np.array([members[0] for members in self._members], dtype=int)
        self.is_first = self.family == np.arange(len(self))
        taken = {each.family for each in held_out} - {None}
        self.held_out = np.array([each.family in taken for each in self.documents], dtype=bool)
        self._searched = [
            _plain(" ".join([each.id, each.text, *each.applicants, *each.codes]))
            for each in self.documents
        ]

    def __len__(self) -> int:
        return len(self.documents)

    def find(self, patent: Mention) -> int | None:
        return patent.position(self._finder)

    def relatives(self, row: int) -> list[int]:
        return [each for each in self._members[row] if each != row]

    def search(self, query: str) -> Integers:
        """The rows with every word and "quoted phrase", and without those after a minus."""
        rows: Sequence[int] = range(len(self))
        for minus, phrase, word in TERM.findall(query):
            if term := _plain(phrase or word):
                rows = [row for row in rows if (term in self._searched[row]) != bool(minus)]
        return np.array(rows, dtype=int)


def read_patents(data: DataSettings, history: History) -> Patents:
    """Those of the project's files, and decided ones that no file has."""
    sheets = list(project_sheets(data, history))
    files, _ = load_sheets(data, history, history.taxonomy(), sheets)
    decided = [x.patent.record(at) for at, x in enumerate(history.standing)]
    roles = [*(each.role for each in sheets), "documents"]
    patents = merge([*(file.records for file in files), decided], roles)
    join_families(patents)
    return Patents(
        [each for each in patents if each.document.text and roles[each.owner] not in HELD_OUT],
        [each.document for each in patents if roles[each.owner] in HELD_OUT],
        pool_since(history, sheets, (x for x in patents if x.mentions[-1][0] < len(files))),
    )


def _families(mentions: Sequence[Mention]) -> list[list[int]]:
    """Each row's family, the longest text first. The log knows a row with no id by its text."""
    families: dict[object, list[int]] = {}
    members = [
        families.setdefault(x.document.family or (row if x.has_id else (x.document.text,)), [])
        for row, x in enumerate(mentions)
    ]
    for row in sorted(range(len(mentions)), key=lambda x: -len(mentions[x].document.text)):
        members[row].append(row)
    return members


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
