"""One sitting at the page: what is offered, decided, skipped and undone."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from patsynth import project
from patsynth.project.decisions import log
from patsynth.project.decisions.editing import Editor, edit_labels
from patsynth.project.decisions.log import PAGE, Decision, Entry, Labels
from patsynth.project.params import Params, load_params
from patsynth.project.screening import screen_for
from patsynth.review.learned import Learned, Objection
from patsynth.review.ledger import Ledger
from patsynth_core.arrays import Bools
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.progress import note
from patsynth_readers.phrases import counted

Offer = tuple[str, str]


class NotReadyError(PatsynthError):
    """The patents are still being read. The page asks again."""


@dataclass(frozen=True, slots=True)
class Step:
    """Something to undo: the log's `entry`, or else a skip. `offer` then comes back.

    So does `sought`, the label that was screened for before an edit changed it.
    """

    text: str
    entry: int | None = None
    offer: Offer | None = None
    sought: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class Session:
    """Shared by the requests and the learner, under `lock`. The log's lock is taken before it.

    The learner sets `ledger`, `learned`, `objections`, `figures`, `embedded` and `fault`, and
    `changed` wakes it.
    """

    def __init__(self, params: Params) -> None:
        self.params, self.lock, self.changed = params, threading.RLock(), threading.Event()
        self.ledger: Ledger | None = None
        self.learned: Learned | None = None
        self.objections: dict[str, Objection] | None = None
        self.wants_objections = False
        self.figures: dict[str, Any] = {}
        self.embedded, self.lessons, self.fault = 0, 0, ""
        self.skipped: set[str] = set()
        self.steps: list[Step] = []
        self._offer: Offer | None = None
        self._requests: set[str] = set()

    @contextmanager
    def current(self) -> Iterator[Ledger]:
        """Yield the ledger, up to date and locked."""
        with self.lock:
            if not self.ledger:
                raise NotReadyError("The patents are still being read.")
            self.ledger.follow()
            yield self.ledger

    def is_screening(self, ledger: Ledger) -> bool:
        return bool(self.params.screening.recall) or len(ledger.taxonomy) == 1

    def available(self, ledger: Ledger) -> Bools:
        marks, rows = ledger.is_open(), ledger.patents.row_of
        marks[[rows[key] for key in self.skipped if key in rows]] = False
        return marks

    def offer(self, ledger: Ledger) -> Offer | None:
        """The same patent until it is decided or skipped. With nothing learned, a random one."""
        patents, available = ledger.patents, self.available(ledger)
        for offer in (self._offer, *(self.learned.queue if self.learned else ())):
            if offer and offer[0] in patents.row_of and available[patents.row_of[offer[0]]]:
                self._offer = offer
                return offer
        # A key is a digest, so the order of the keys is a random one.
        key = min((patents.keys[row] for row in np.flatnonzero(available).tolist()), default=None)
        self._offer = (key, Picked.RANDOM) if key else None
        return self._offer

    def decide(self, request: str, chosen: Mapping[str, Labels | None], picked: str) -> None:
        """Log the labels by key, and return once they are on disk. A request counts once."""
        with log.locked(), self.current() as ledger:
            if request in self._requests:
                return
            rows = {row_of(ledger, key): _checked(ledger, each) for key, each in chosen.items()}
            decisions = [
                Decision(patent=ledger.patents.mentions[x], labels=each, picked=picked, source=PAGE)
                for x, each in _with_families(ledger, rows).items()
            ]
            text = _described(ledger, rows)
            self._append(ledger, Entry(decisions=decisions))
            self._requests.add(request)
            offer = None if picked == Picked.NOTICED else (next(iter(chosen)), picked)
            self.steps.append(Step(text, ledger.history.entries, offer))

    def skip(self, key: str) -> None:
        with self.current() as ledger:
            if key not in self.skipped:
                name = ledger.patents.documents[row_of(ledger, key)].id
                offer = self._offer if self._offer and self._offer[0] == key else None
                self.steps.append(Step(f"Skipped {name}", offer=offer))
                self.skipped.add(key)
                self.changed.set()

    def unskip(self) -> None:
        with self.lock:
            self.skipped.clear()
            self.steps = [each for each in self.steps if each.entry]
            self.changed.set()

    def undo(self, step_id: str) -> None:
        """Take back the last step, if it is the one named."""
        with log.locked(), self.current() as ledger:
            if not self.steps or self.steps[-1].id != step_id:
                return
            step = self.steps.pop()
            if step.entry:
                _check_can_undo(ledger, step.entry)
                self._append(ledger, Entry(undoes=(step.entry,)))
                if step.sought:
                    screen_for(step.sought)
                    self.params = load_params()
            elif step.offer:
                self.skipped.discard(step.offer[0])
            self._offer = step.offer or self._offer
            self.changed.set()

    def edit(self, change: Callable[[Editor], Iterable[str]]) -> None:
        """Change the taxonomy as `patsynth labels` does."""
        before = load_params().screening.label
        recorder, said = edit_labels(change)
        for line in recorder.lines:
            note(line)
        with self.lock:
            self.params = load_params()
            sought = before if before != self.params.screening.label else None
            self.steps.append(Step(said[0], recorder.history.entries, sought=sought))
            self.changed.set()

    def _append(self, ledger: Ledger, entry: Entry) -> None:
        ledger.path.touch()
        log.append([entry], ledger.path)
        ledger.follow()
        self.changed.set()


def row_of(ledger: Ledger, key: str) -> int:
    if key not in ledger.patents.row_of:
        raise InputError("This patent is no longer in the project's files.")
    return ledger.patents.row_of[key]


def _checked(ledger: Ledger, labels: Labels | None) -> Labels | None:
    """In today's labels, since another command may have renamed one that the page still shows."""
    if labels is None:
        return None
    history = ledger.history.labels
    now = [x if x in history.by_id else history.former.get(x) or x for x in labels]
    if unknown := [each for each in now if each not in history.by_id]:
        raise InputError(f"There is no label {unknown[0]!r} now. Choose the labels again.")
    implied = {each for label in now for each in history.above(label)}
    return tuple(each for each in dict.fromkeys(now) if each not in implied)


def _with_families(ledger: Ledger, rows: dict[int, Labels | None]) -> dict[int, Labels | None]:
    """A decision covers the family, less the members that someone judged differently."""
    covered, closed = dict(rows), ledger.history.labels.closed
    for row, labels in rows.items():
        before = ledger.decided.get(row)
        for relative in ledger.patents.relatives(row):
            if (own := ledger.decided.get(relative)) is None or (
                before is not None and closed(own) == closed(before)
            ):
                covered.setdefault(relative, labels)
    return covered


def _described(ledger: Ledger, rows: dict[int, Labels | None]) -> str:
    if len(rows) > 1:
        return f"Saved {counted(len(rows), 'decision')}"
    [(row, labels)] = rows.items()
    name, by_id = ledger.patents.documents[row].id, ledger.history.labels.by_id
    if labels is None:
        return f"Withdrew the decision on {name}"
    if len(ledger.taxonomy) == 1:
        return f"Saved {name}: {'yes' if labels else 'no'}"
    return f"Saved {name}: {'; '.join(by_id[each].name for each in labels) or 'no label'}"


def _check_can_undo(ledger: Ledger, entry: int) -> None:
    """An edit of the taxonomy can go only while no later entry and no run rests on it."""
    if entry not in ledger.edit_ends:
        return
    was_read = project.SNAPSHOT.exists() and (
        project.SNAPSHOT.stat().st_size >= ledger.edit_ends[entry]
    )
    if was_read or ledger.last_standing() > entry:
        raise InputError(
            "Another command has used this change of the labels, so it cannot be undone. "
            "Change them back under Labels."
        )
