"""The log as it bears on the page's patents, kept up to date one entry at a time."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from patsynth.project.decisions import log
from patsynth.project.decisions.history import History, Logged
from patsynth.project.decisions.log import Entry, Labels
from patsynth.review.patents import Patents
from patsynth_core.arrays import Bools
from patsynth_core.taxonomy import Taxonomy


class Ledger:
    """`decided` has each row's labels that stand, and `logged` all its decisions, oldest first.

    `files` counts the entries that may have brought other patents. The entries `before` the
    file's own are the demo's. `edit_ends` has the byte at which each entry with edits ends.
    """

    def __init__(self, patents: Patents, path: Path, before: Sequence[Entry] = ()) -> None:
        self.patents, self.path, self._before = patents, path, before
        self.version = self.files = 0
        self.taxonomy = Taxonomy([])
        self._restart()
        self.follow()

    def _restart(self) -> None:
        self.history, self.size = History(), 0
        self.logged: dict[int, list[Logged]] = {}
        self.decided: dict[int, Labels] = {}
        self._rows_of: dict[int, list[int]] = {}
        self.edit_ends: dict[int, int] = {}
        self._gone: set[int] = set()
        self._file = self._file_number()
        self._read = False
        for entry in self._before:
            self._apply(entry)

    def _file_number(self) -> int | None:
        return self.path.stat().st_ino if self.path.exists() else None

    def follow(self) -> None:
        """Take in what this or any other process has written since."""
        size = self.path.stat().st_size if self.path.exists() else 0
        if size < self.size or self._file != self._file_number():
            self._restart()
        if size == self.size and self._read:
            return
        is_edited = not self._read
        try:
            for entry, end in log.read_part(self.path, self.size):
                is_edited |= self._apply(entry)
                self.size = end
                if entry.edits:
                    self.edit_ends[self.history.entries] = end
        finally:
            if is_edited:
                self._relabel()
        self._read = True

    def _apply(self, entry: Entry) -> bool:
        """Returns whether the taxonomy may have changed."""
        history = self.history
        history.apply(entry)
        self.version += 1
        self.files += bool(entry.sheets or entry.kept or entry.reader)
        if entry.undoes:
            self._gone |= {*entry.undoes, history.entries}
        touched = [row for undone in entry.undoes for row in self._rows_of.pop(undone, ())]
        for row in touched:
            self.logged[row] = [x for x in self.logged[row] if x.entry not in entry.undoes]
        for each in history.decisions[history.positions(history.entries)]:
            if (found := self.patents.find(each.decision.patent)) is not None:
                self.logged.setdefault(found, []).append(each)
                self._rows_of.setdefault(history.entries, []).append(found)
                touched.append(found)
        for row in touched:
            self._settle(row)
        return bool(entry.edits or entry.sheets or entry.undoes)

    def _settle(self, row: int) -> None:
        latest = self.logged[row][-1] if self.logged[row] else None
        if latest and latest.decision.labels is not None:
            self.decided[row] = self.history.labels.follow(latest.decision.labels, latest.entry)
        else:
            self.decided.pop(row, None)

    def _relabel(self) -> None:
        for row in self.logged:
            self._settle(row)
        used = {label for labels in self.decided.values() for label in labels}
        taxonomy = self.history.taxonomy_for(used)
        if taxonomy.labels != self.taxonomy.labels:
            self.taxonomy = taxonomy

    def last_standing(self) -> int:
        """The number of the last entry that is not undone, and undoes none."""
        return next((x for x in range(self.history.entries, 0, -1) if x not in self._gone), 0)

    def labels(self, row: int) -> Labels | None:
        """A row's most specific labels, if it is decided."""
        if (given := self.decided.get(row)) is None:
            return None
        return self.taxonomy.most_specific([x for x in given if x in self.taxonomy.column])

    def unasked(self, row: int) -> Labels:
        labels = self.history.labels
        return labels.unasked(self.decided[row], labels.newer_than(self.logged[row][-1].entry))

    def counts(self) -> Counter[str]:
        """How many patents people gave each label, or one below it."""
        counts: Counter[str] = Counter()
        for labels, count in Counter(self.decided.values()).items():
            counts.update(dict.fromkeys(self.history.labels.closed(labels), count))
        return counts

    def is_decided(self) -> Bools:
        marks = np.zeros(len(self.patents), dtype=bool)
        marks[list(self.decided)] = True
        return marks

    def is_open(self) -> Bools:
        """Marks one row of each family that nobody has judged."""
        marks = self.patents.is_first & ~self.patents.held_out
        marks[self.patents.family[list(self.decided)]] = False
        return np.asarray(marks)
