"""One sitting at the page: what each tab is offered, and what it decides, skips and undoes."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from patsynth.decisions import log, storage
from patsynth.decisions.access import recording
from patsynth.decisions.current import Decisions
from patsynth.decisions.label_editor import LabelEditor, edit_labels
from patsynth.decisions.log import Entry, Labels
from patsynth.decisions.page import Answer, Change, changed_families, page_entry
from patsynth.decisions.undo import undo
from patsynth.patents.search import PatentSearch
from patsynth.patents.table import PatentRef
from patsynth.project import Project, paths
from patsynth.suggest.queue import ReviewQueue
from patsynth.suggest.stopping import skipped_rows
from patsynth.suggest.suggestions import Objection, Suggestions
from patsynth_core.arrays import Bools
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError, PatsynthError
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_readers.phrases import counted

# A tab that has been silent for so long no longer keeps its patent from the others.
HOLD_SECONDS = 20

# A patent's key, and how it was picked.
Offer = tuple[str, str]


class NotReadyError(PatsynthError):
    """The patents are still being read. The page asks again."""


@dataclass(frozen=True, slots=True)
class Step:
    """Something to undo: the log's entry with this `id`, or else the skip of some `keys`.

    `offer` then comes back.
    """

    text: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    offer: Offer | None = None
    keys: tuple[str, ...] = ()


@dataclass
class Tab:
    """One tab of the browser: the patent that it shows, its own steps, and what it was told."""

    id: str = ""
    offer: Offer | None = None
    steps: list[Step] = field(default_factory=list)
    said: str = ""

    def did(self, step: Step) -> None:
        self.steps.append(step)
        self.said = step.text


class Session:
    """The state that requests and the learner share, under `lock`, which is taken before the log's.

    The learner calls `load`, sets `suggestions`, `objections`, `figures`, `embedded` and `fault`,
    and counts its `updates`. `changed` wakes it. `skipped` has keys.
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
        self._tabs: dict[str, Tab] = {}
        self._log = project / (paths.PRACTICE_LOG if self.is_demo else paths.LOG)
        self._ending = b""
        self._search, self._search_lock = PatentSearch([]), threading.Lock()

    def load(self, decisions: Decisions) -> None:
        """Take decisions that were just read, with their table."""
        with self.lock:
            old, known = self.decisions, self.suggestions
            self.suggestions = (
                known.for_table(old.table, decisions.table) if known and old else None
            )
            self.decisions, self.embedded = decisions, 0
            self._ending = self._log_ending(decisions)

    @contextmanager
    def current(self) -> Iterator[Decisions]:
        """Yield the decisions, locked, with all that any process has logged."""
        with self.lock:
            if self.decisions and self._log_ending(self.decisions) != self._ending:
                # Another log took this one's place, so the learner must read everything again.
                self.decisions = None
                self.changed.set()
            if not (decisions := self.decisions):
                raise NotReadyError("The patents are still being read.")
            size, count = len(decisions.table), len(decisions.history.entries)
            decisions.history.read(self._log)
            if len(decisions.history.entries) > count:
                self._ending = self._log_ending(decisions)
                decisions.refresh()
                self.changed.set()
            if self.suggestions and len(decisions.table) > size:
                self.suggestions = self.suggestions.with_rows(len(decisions.table))
            yield decisions

    def _log_ending(self, decisions: Decisions) -> bytes:
        """What the file now holds where the last bytes were read."""
        if not self._log.exists():
            return b""
        with self._log.open("rb") as file:
            start = file.seek(max(0, decisions.history.bytes_read - storage.ENDING))
            return file.read(decisions.history.bytes_read - start)

    @contextmanager
    def _writing(self) -> Iterator[Decisions]:
        with self.lock, storage.locked(self.project) as restored:
            for line in restored:
                note(line)
            with self.current() as decisions:
                yield decisions

    def _append(self, entry: Entry) -> None:
        if self.is_demo:
            log.append(self._log, log.encode([entry]))
        else:
            storage.append(self.project, [entry])

    def search(self) -> PatentSearch:
        """The index of the table. Building it takes seconds, so call this without the lock."""
        with self.current() as decisions:
            documents = decisions.table.documents
        with self._search_lock:
            if self._search.documents is not documents:
                self._search = PatentSearch(documents)
                self._search.prepare()
            return self._search

    def tab(self, name: str) -> Tab:
        with self.lock:
            tab = self._tabs.setdefault(name, Tab(content_key(name)[:16]))
            self._hold(tab, tab.offer)
            return tab

    def available(self, decisions: Decisions) -> Bools:
        """Marks the undecided rows that may be offered."""
        marks, rows = decisions.is_open(), decisions.table.row_of
        marks[[rows[key] for key in self.skipped if key in rows]] = False
        return marks

    def offer(self, tab: Tab, decisions: Decisions) -> Offer | None:
        """The same patent until it is settled or skipped, and none that another tab shows."""
        row_of, is_open = decisions.table.row_of, decisions.is_open()
        shown = tab.offer or ("", "")
        row = None if shown[0] in self.skipped else row_of.get(shown[0])
        if row is not None and (is_open[row] or shown in self._unsettled(decisions)):
            return shown
        held, last_resort = dict(self._held_by_others(tab)), None
        has_read_enough = self.figures.get("screening", {}).get("more") == 0
        for offer in self._offers(decisions, held):
            if offer[0] not in held or has_read_enough:
                return self._hold(tab, offer)
            last_resort = last_resort or offer
        return self._hold(tab, last_resort)

    def _hold(self, tab: Tab, offer: Offer | None) -> Offer | None:
        """Give a tab its offer. An empty file tells every `patsynth review` on this project."""
        tab.offer, folder = offer, self.project / paths.SHOWN
        own = offer and folder / ".".join((tab.id, *offer))
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if own:
                own.touch()
            for path in set(folder.iterdir()) - {own}:
                is_old = time.time() - path.stat().st_mtime > HOLD_SECONDS
                if is_old or path.name.startswith(tab.id):
                    path.unlink()
        return offer

    def _held_by_others(self, tab: Tab) -> list[Offer]:
        names = (path.name.split(".") for path in (self.project / paths.SHOWN).glob("[!.]*.*.*"))
        return [(key, picked) for holder, key, picked, *_ in names if holder != tab.id]

    def _unsettled(self, decisions: Decisions) -> Iterator[Offer]:
        queue = ReviewQueue(decisions, self.project.params.screening)
        offers = ((decisions.table.keys[x], how) for x, how in queue.unsettled(self.suggestions))
        return (offer for offer in offers if offer[0] not in self.skipped)

    def _offers(self, decisions: Decisions, held: Iterable[str]) -> Iterator[Offer]:
        """Yield what to offer, in order. With nothing learned yet, it is drawn at random."""
        yield from self._unsettled(decisions)
        table, available = decisions.table, self.available(decisions)
        for offer in self.suggestions.queue if self.suggestions else ():
            if offer[0] in table.row_of and available[table.row_of[offer[0]]]:
                yield offer
        # A key is a digest, so the order of the keys is a random one.
        keys = {table.keys[row] for row in np.flatnonzero(available).tolist()}
        if keys:
            yield min(keys.difference(held) or keys), Picked.RANDOM

    def decide(self, tab: Tab, change: Change, answers: Mapping[str, Answer]) -> None:
        """Log the answers by key, and return once they are on disk. A change counts once."""
        with self._writing() as decisions:
            if _number_of(decisions, change.id):
                return
            rows = {row_of(decisions, key): each for key, each in answers.items()}
            entry = page_entry(decisions, change, rows, self.by)
            if not entry.decisions:
                tab.said = "Nothing needed changing."
                return
            if change.picked.startswith(Picked.BEST):
                # What another tab still shows was passed over, and must be decided before stopping.
                held = [x for x in self._held_by_others(tab) if x[0] not in answers]
                entry = replace(entry, skipped=_likely_and_open(decisions, held))
            self._append(entry)
            self.skipped.difference_update(answers)
            offer = (
                None if change.picked == Picked.NOTICED else (next(iter(answers)), change.picked)
            )
            tab.did(Step(_described(decisions, change, entry, list(rows)), entry.id, offer))

    def skip(self, tab: Tab, offer: Offer, *, all_such: bool = False) -> None:
        """Set a patent aside, or all that are picked as it is. Best-first skips are logged."""
        with self._writing() as decisions:
            if offer[0] in self.skipped:
                return
            name = decisions.table.documents[row_of(decisions, offer[0])].id
            alike = [x for x in self._unsettled(decisions) if x[1] == offer[1]] if all_such else []
            keys = tuple(dict([offer, *alike]))
            if patents := _likely_and_open(decisions, [offer]):
                self._append(Entry(action="page", skipped=patents))
            text = f"Skipped {name if len(keys) == 1 else counted(len(keys), 'patent')}"
            tab.did(Step(text, offer=offer, keys=keys))
            self.skipped.update(keys)
            self.changed.set()

    def unskip(self, tab: Tab) -> None:
        with self.lock:
            self.skipped.clear()
            tab.steps, tab.offer = [each for each in tab.steps if not each.keys], None
            tab.said = "The skipped patents are offered again."
            self.changed.set()

    def undo(self, tab: Tab, step_id: str) -> None:
        """Take back the tab's last step, if it is the one named. A refused one is passed over."""
        with self.lock:
            if not tab.steps or tab.steps[-1].id != step_id:
                return
            step = tab.steps[-1]
            try:
                remark = "" if step.keys else self._undo_entry(step.id)
            except InputError:
                tab.steps.pop()
                raise
            tab.steps.pop()
            self.skipped.difference_update(step.keys)
            tab.offer, tab.said = step.offer or tab.offer, f"Undid: {step.text}{remark}"
            self.changed.set()

    def _undo_entry(self, entry_id: str) -> str:
        """Returns what else to say of it."""
        with self._writing() as decisions:
            history, table = decisions.history, decisions.table
            if not (number := _number_of(decisions, entry_id)) or number in history.undone:
                raise InputError("That step has been undone elsewhere already.")
            entry, later = history.entries[number - 1], range(number, len(history.entries))
            if not entry.edits:
                rows = (table.find(each.patent) for each in entry.decisions)
                families = {int(table.family[row]) for row in rows if row is not None}
                again = len(families & changed_families(decisions, number))
                self._append(Entry(undoes=(number,)))
                return f". The later decision on {counted(again, 'patent')} stands." * bool(again)
            if any(history.entries[x].edits and x + 1 not in history.undone for x in later):
                raise InputError(
                    "The labels were edited elsewhere since, so that cannot be undone."
                )
        with recording(self.project, self.by, table) as recorder:
            undo(recorder, number)
        return ""

    def edit(self, tab: Tab, change: Callable[[LabelEditor], Iterable[str]]) -> None:
        """Change the taxonomy as `patsynth labels` does."""
        with self.current() as decisions:
            with recording(self.project, self.by, decisions.table) as recorder:
                count = len(recorder.history.entries)
                said = edit_labels(recorder, change)
            for line in recorder.lines:
                note(line)
            entry = next(x for x in recorder.history.entries[count:] if x.action == "edit")
            tab.did(Step(" ".join(said), entry.id))


def row_of(decisions: Decisions, key: str) -> int:
    if key not in decisions.table.row_of:
        raise InputError("This patent is no longer in the project's files.")
    return decisions.table.row_of[key]


def in_words(decisions: Decisions, labels: Labels) -> str:
    """An answer, by the names of its most specific labels."""
    if len(decisions.taxonomy) == 1:
        return "yes" if labels else "no"
    history = decisions.history.labels
    return "; ".join(history.by_id[x].name for x in history.most_specific(labels)) or "no label"


def _number_of(decisions: Decisions, entry_id: str) -> int | None:
    entries = decisions.history.entries
    return next((n for n, each in enumerate(entries, start=1) if each.id == entry_id), None)


def _likely_and_open(decisions: Decisions, offers: Iterable[Offer]) -> list[PatentRef]:
    """The undecided patents among those offered best first, unless they are logged as skipped."""
    table, is_open, known = decisions.table, decisions.is_open(), skipped_rows(decisions)
    rows = (table.row_of.get(key) for key, picked in offers if picked.startswith(Picked.BEST))
    return [table.ref(x) for x in rows if x is not None and is_open[x] and x not in known]


def _described(decisions: Decisions, change: Change, entry: Entry, rows: list[int]) -> str:
    labels, patents = entry.decisions[0].labels, decisions.table.documents[rows[0]].id
    if len(rows) > 1:
        patents = counted(min(len(rows), len(entry.decisions)), "patent")
    if change.how == "keep":
        return f"Kept the decision on {patents}"
    if change.label:
        name = decisions.taxonomy[change.label].name
        return f"Added {name} to {patents}" if change.how == "add" else f"Took {name} off {patents}"
    if labels is None:
        return f"Withdrew the decision on {patents}"
    is_alike = all(each.labels == labels for each in entry.decisions)
    return f"Saved {patents}: {in_words(decisions, labels) if is_alike else 'as suggested'}"
