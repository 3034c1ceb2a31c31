"""One sitting at the page: what is offered, decided, skipped and undone."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from patsynth.decisions import log, storage
from patsynth.decisions.access import recording
from patsynth.decisions.current import Decisions
from patsynth.decisions.label_editor import LabelEditor, edit_labels
from patsynth.decisions.log import Entry, Labels
from patsynth.decisions.page import page_entry
from patsynth.decisions.undo import undo
from patsynth.project import Project, paths
from patsynth.suggest.suggestions import Objection, Suggestions
from patsynth_core.arrays import Bools
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.progress import note
from patsynth_readers.phrases import counted

# A patent's key, and how it was picked.
Offer = tuple[str, str]


class NotReadyError(PatsynthError):
    """The patents are still being read. The page asks again."""


@dataclass(frozen=True, slots=True)
class Step:
    """Something to undo: the log's `entry`, or else a skip. `offer` then comes back."""

    text: str
    entry: int | None = None
    offer: Offer | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class Session:
    """The state that requests and the learner share, under `lock`. The log's lock is taken first.

    The learner sets `decisions`, `suggestions`, `objections`, `figures`, `embedded` and `fault`,
    and counts its `updates`. `changed` wakes it.
    """

    def __init__(self, project: Project, by: str) -> None:
        self.project, self.by, self.is_demo = project, by, project.params.data.is_demo
        self.lock, self.changed = threading.RLock(), threading.Event()
        self.decisions: Decisions | None = None
        self.suggestions: Suggestions | None = None
        self.objections: dict[str, Objection] | None = None
        self.wants_objections = False
        self.figures: dict[str, Any] = {}
        self.embedded, self.updates, self.fault = 0, 0, ""
        self.skipped: set[str] = set()
        self.steps: list[Step] = []
        self._log = project / (paths.PRACTICE_LOG if self.is_demo else paths.LOG)
        self._offer: Offer | None = None
        self._requests: set[str] = set()

    @contextmanager
    def current(self) -> Iterator[Decisions]:
        """Yield the decisions, locked, with all that any process has logged."""
        with self.lock:
            if not self.decisions:
                raise NotReadyError("The patents are still being read.")
            size = len(self.decisions.table)
            self.decisions.history.read(self._log)
            self.decisions.refresh()
            if self.suggestions and len(self.decisions.table) > size:
                self.suggestions = self.suggestions.with_rows(len(self.decisions.table))
            yield self.decisions

    def available(self, decisions: Decisions) -> Bools:
        """Marks the rows that may be offered."""
        marks, rows = decisions.is_open(), decisions.table.row_of
        marks[[rows[key] for key in self.skipped if key in rows]] = False
        return marks

    def offer(self, decisions: Decisions) -> Offer | None:
        """The same patent until it is decided or skipped. With nothing learned, a random one."""
        table, available = decisions.table, self.available(decisions)
        for offer in (self._offer, *(self.suggestions.queue if self.suggestions else ())):
            if offer and offer[0] in table.row_of and available[table.row_of[offer[0]]]:
                self._offer = offer
                return offer
        # A key is a digest, so the order of the keys is a random one.
        key = min((table.keys[row] for row in np.flatnonzero(available).tolist()), default=None)
        self._offer = (key, Picked.RANDOM) if key else None
        return self._offer

    def decide(self, request: str, chosen: Mapping[str, Labels | None], picked: str) -> None:
        """Log the labels by key, and return once they are on disk. A request counts once."""
        with storage.locked(self.project), self.current() as decisions:
            if request in self._requests:
                return
            rows = {row_of(decisions, key): each for key, each in chosen.items()}
            entry = page_entry(decisions, rows, picked, self.by)
            self._append(entry)
            self._requests.add(request)
            offer = None if picked == Picked.NOTICED else (next(iter(chosen)), picked)
            self.steps.append(
                Step(_described(decisions, rows), len(decisions.history.entries), offer)
            )

    def skip(self, key: str) -> None:
        """Set a patent aside. One that was offered best first is logged, for the stopping rule."""
        with storage.locked(self.project), self.current() as decisions:
            if key in self.skipped:
                return
            row = row_of(decisions, key)
            offer = self._offer if self._offer and self._offer[0] == key else None
            if offer and offer[1].startswith(Picked.BEST):
                self._append(Entry(action="page", skipped=[decisions.table.ref(row)]))
            self.steps.append(Step(f"Skipped {decisions.table.documents[row].id}", offer=offer))
            self.skipped.add(key)
            self.changed.set()

    def unskip(self) -> None:
        with self.lock:
            self.skipped.clear()
            self.steps = [each for each in self.steps if each.entry]
            self.changed.set()

    def undo(self, step_id: str) -> None:
        """Take back the last step, if it is the one named."""
        with self.current() as decisions:
            if not self.steps or self.steps[-1].id != step_id:
                return
            step = self.steps.pop()
        if step.entry and decisions.history.entries[step.entry - 1].edits:
            with recording(self.project, self.by, decisions.table) as recorder:
                undo(recorder, step.entry)
        elif step.entry:
            with storage.locked(self.project), self.current():
                self._append(Entry(undoes=(step.entry,)))
        with self.lock:
            self.skipped.discard(step.offer[0] if step.offer else "")
            self._offer = step.offer or self._offer
            self.changed.set()

    def edit(self, change: Callable[[LabelEditor], Iterable[str]]) -> None:
        """Change the taxonomy as `patsynth labels` does."""
        with self.current() as decisions:
            table = decisions.table
        with recording(self.project, self.by, table) as recorder:
            said = edit_labels(recorder, change)
        for line in recorder.lines:
            note(line)
        with self.lock:
            self.steps.append(Step(said[0], len(recorder.history.entries)))
            self.changed.set()

    def _append(self, entry: Entry) -> None:
        if self.is_demo:
            log.append(self._log, log.encode([entry]))
        else:
            storage.append(self.project, [entry])
        with self.current():
            self.changed.set()


def row_of(decisions: Decisions, key: str) -> int:
    if key not in decisions.table.row_of:
        raise InputError("This patent is no longer in the project's files.")
    return decisions.table.row_of[key]


def _described(decisions: Decisions, rows: Mapping[int, Labels | None]) -> str:
    if len(rows) > 1:
        return f"Saved {counted(len(rows), 'decision')}"
    [(row, labels)] = rows.items()
    name, history = decisions.table.documents[row].id, decisions.history.labels
    if labels is None:
        return f"Withdrew the decision on {name}"
    if len(decisions.taxonomy) == 1:
        return f"Saved {name}: {'yes' if labels else 'no'}"
    names = (history.by_id[each].name for each in history.most_specific(history.current(labels)))
    return f"Saved {name}: {'; '.join(names) or 'no label'}"
