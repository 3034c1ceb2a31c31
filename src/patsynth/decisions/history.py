"""The log replayed: the taxonomy, the files, and every decision that was not undone."""

from collections.abc import Iterable
from copy import copy, deepcopy
from dataclasses import dataclass
from pathlib import Path

from patsynth.decisions.label_history import LabelHistory
from patsynth.decisions.log import Decision, Entry, FileVersion, Labels, read_log
from patsynth.patents.table import PatentRef


@dataclass(frozen=True, slots=True)
class LoggedDecision:
    """A decision, with the number and time of its entry and the version of its file.

    `position` is its place in the log. Decisions are ordered by time, so that those of a joined
    log fall into place.
    """

    decision: Decision
    entry: int
    time: str
    position: int
    file: FileVersion | None

    @property
    def order(self) -> tuple[str, int]:
        return self.time, self.position


class History:
    """All that the log's entries add up to, without a look at any file.

    `files` has the latest version of each sheet and export, by file and tab, and `retired` those
    whose import was undone. `sole` has the taxonomy, validation and test file by role, and
    `arrived` the entry that first named each. `kept` has the digest of each file in data/input,
    `first_kept` its first one, and `changed` the entry that last found it new or edited.
    `revision` counts the entries that changed what earlier decisions say.
    """

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self.undone: set[int] = set()
        self.labels = LabelHistory()
        self.decisions: list[LoggedDecision] = []
        self.skipped: list[tuple[int, PatentRef]] = []
        self.files: dict[tuple[str, str], FileVersion] = {}
        self.retired: set[tuple[str, str]] = set()
        self.sole: dict[str, FileVersion] = {}
        self.arrived: dict[object, int] = {}
        self.kept: dict[str, str] = {}
        self.first_kept: dict[str, str] = {}
        self.changed: dict[str, int] = {}
        self.revision = self.bytes_read = self._positions = 0
        self._latest_time = ""
        for entry in entries:
            self.apply(entry)

    @classmethod
    def of(cls, log: Path, size: int | None = None) -> "History":
        history = cls()
        history.read(log, size)
        return history

    def read(self, log: Path, size: int | None = None) -> None:
        """Apply the entries that were written since the last call."""
        for entry, self.bytes_read in read_log(log, self.bytes_read, size):  # noqa: B020
            self.apply(entry)

    def apply(self, entry: Entry) -> None:
        self.entries.append(entry)
        number = len(self.entries)
        if entry.undoes:
            self._undo(entry.undoes)
        if entry.kept:
            self.kept = {path: each for path, each in (self.kept | entry.kept).items() if each}
            self.first_kept = self.kept | self.first_kept
            self.changed |= dict.fromkeys(entry.kept, number)
        for edit in entry.edits:
            self.labels.apply(edit, number)
        for file in entry.files:
            self._note_file(file, number)
        # A clock that was set back must not let a decision lose to the one that it corrects.
        self._latest_time = max(self._latest_time, entry.time)
        time = entry.time if entry.joined else self._latest_time
        files = {file.path: file for file in entry.files}
        self.decisions += (
            LoggedDecision(each, number, time, position, files.get(each.source))
            for position, each in enumerate(entry.decisions, self._positions)
        )
        self._positions += len(entry.decisions)
        self.skipped += ((number, each) for each in entry.skipped)
        self.revision += bool(entry.undoes or entry.edits)

    def _note_file(self, file: FileVersion, number: int) -> None:
        if file.role in ("documents", "unlabelled"):
            if file.key not in self.files or file.key in self.retired:
                self.arrived[file.key] = number
            self.files[file.key] = file
            self.retired.discard(file.key)
        elif file.role != "sorted":
            if file.role not in self.sole or self.sole[file.role].path != file.path:
                self.arrived[file.role] = number
            self.sole[file.role] = file

    def _undo(self, numbers: tuple[int, ...]) -> None:
        self.undone |= set(numbers)
        self.decisions = [each for each in self.decisions if each.entry not in numbers]
        self.skipped = [each for each in self.skipped if each[0] not in numbers]
        self.retired |= {key for key in self.files if self.arrived[key] in numbers}
        if any(self.entries[number - 1].edits for number in numbers):
            self.labels = LabelHistory()
            for number, entry in enumerate(self.entries, start=1):
                for undone in entry.undoes:
                    self.labels.retract(self.entries[undone - 1].edits, number)
                for edit in () if number in self.undone else entry.edits:
                    self.labels.apply(edit, number)

    def copy(self) -> "History":
        """Return a copy that another thread can read."""
        twin = copy(self)
        for name, value in vars(self).items():
            setattr(twin, name, deepcopy(value) if value is self.labels else copy(value))
        return twin

    def labels_of(self, logged: LoggedDecision) -> Labels | None:
        """A decision's labels under today's taxonomy, or None for a withdrawal."""
        return logged.decision.labels and self.labels.follow(logged.decision.labels, logged.entry)

    def unasked_in(self, logged: LoggedDecision) -> Labels:
        """The labels to which a decision says neither yes nor no."""
        return self.labels.unasked(
            self.labels_of(logged) or (), logged.entry, logged.decision.unasked
        )

    def held_out_labels(self) -> set[str]:
        """The labels that the validation and test files use."""
        written = (each.labels for each in self.sole.values())
        return {label for labels in written for label in self.labels.follow(labels)}
