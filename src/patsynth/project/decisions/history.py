"""The log replayed: the taxonomy, the files, and the decision that stands for each patent."""

from bisect import bisect_left
from collections.abc import Iterable
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from patsynth.project.decisions.label_history import LabelHistory
from patsynth.project.decisions.log import Decision, Edit, Entry, Labels, Mention, Sheet
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.merging import Finder, merge


@dataclass(slots=True)
class Logged:
    """A decision, with the number and time of its entry and the version of its file."""

    decision: Decision
    entry: int
    time: str
    sheet: Sheet | None

    @property
    def delivery(self) -> tuple[int, str]:
        return self.entry, self.decision.source


@dataclass(frozen=True, slots=True)
class Standing:
    """A patent's latest decision, in today's labels. `positions` are those of all its decisions."""

    patent: Mention
    labels: Labels | None
    latest: Logged
    positions: tuple[int, ...]

    @property
    def first(self) -> int:
        return self.positions[0]

    @property
    def last(self) -> int:
        return self.positions[-1]


class History:
    """`sheets` has the latest version of each file of decisions, and `pools` the added exports.

    `sole` has the taxonomy, validation and test file by role, and `arrived` the entry that first
    named each. `changed` has the entry that last found each file in data/input new or edited.
    """

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries, self.reader = 0, ""
        self.labels = LabelHistory()
        self.kept: dict[str, str] = {}
        self.changed: dict[str, int] = {}
        self.sheets: dict[str, Sheet] = {}
        self.arrived: dict[str, int] = {}
        self.pools: dict[str, Sheet] = {}
        self.sole: dict[str, Sheet] = {}
        self.decisions: list[Logged] = []
        self._edits: list[tuple[Edit, int]] = []
        for entry in entries:
            self.apply(entry)

    def apply(self, entry: Entry) -> None:
        self.entries += 1
        if entry.undoes:
            self._undo(entry.undoes)
        if entry.kept:
            self.kept = {path: each for path, each in (self.kept | entry.kept).items() if each}
            self.changed |= dict.fromkeys(entry.kept, self.entries)
        self.reader = entry.reader or self.reader
        for position, patent in entry.reread.items():
            logged = self.decisions[position]
            logged.decision = replace(logged.decision, patent=patent)
        for edit in entry.edits:
            self.labels.apply(edit, self.entries)
            self._edits.append((edit, self.entries))
        for sheet in entry.sheets:
            if sheet.role in ("documents", "sorted"):
                self.sheets[sheet.path] = sheet
            elif sheet.role == "unlabelled":
                self.pools[sheet.path] = sheet
            else:
                if sheet.role not in self.sole or self.sole[sheet.role].path != sheet.path:
                    self.arrived[sheet.role] = self.entries
                self.sole[sheet.role] = sheet
        self.decisions += (
            Logged(each, self.entries, entry.time, self.sheets.get(each.source))
            for each in entry.decisions
        )
        if entry.undoes or entry.reread or entry.edits or entry.decisions:
            vars(self).pop("_patents", None)

    def positions(self, entry: int) -> slice:
        """Where an entry's decisions are among all."""
        ends = (
            bisect_left(self.decisions, x, key=lambda one: one.entry) for x in (entry, entry + 1)
        )
        return slice(*ends)

    def copy(self) -> "History":
        """One to read in another thread, while entries are applied to this."""
        twin = copy(self)
        for name, value in vars(self).items():
            setattr(twin, name, deepcopy(value) if value is self.labels else copy(value))
        return twin

    def _undo(self, entries: tuple[int, ...]) -> None:
        for entry in entries:
            del self.decisions[self.positions(entry)]
        if any(entry in entries for _, entry in self._edits):
            self._edits = [each for each in self._edits if each[1] not in entries]
            self.labels = LabelHistory()
            for edit, entry in self._edits:
                self.labels.apply(edit, entry)

    @cached_property
    def _patents(self) -> tuple[list[Standing], Finder]:
        # Which decisions concern one patent is not stored, so that a better reader mends it.
        files = [
            [each.decision.patent.record(position) for position, each in run]
            for _, run in groupby(enumerate(self.decisions), lambda each: each[1].delivery)
        ]
        patents = merge(files, ["documents"] * len(files))
        standing = []
        for patent in patents:
            positions = tuple(record.number for _, record in patent.mentions)
            latest = self.decisions[positions[-1]]
            standing.append(Standing(Mention.of(patent), self.today(latest), latest, positions))
        return standing, Finder(patents)

    def today(self, logged: Logged) -> Labels | None:
        """What a decision says, in today's labels."""
        return logged.decision.labels and self.labels.follow(logged.decision.labels, logged.entry)

    def is_same(self, one: Labels | None, other: Labels | None) -> bool:
        if one is None or other is None:
            return one is other
        return self.labels.closed(one) == self.labels.closed(other)

    @property
    def standing(self) -> list[Standing]:
        """One for each patent that is decided and not withdrawn, in order of arrival."""
        return [each for each in self._patents[0] if each.labels is not None]

    @property
    def patents(self) -> list[Standing]:
        """The withdrawn ones too."""
        return self._patents[0]

    def find(self, patent: Mention) -> Standing | None:
        found = self.find_even_withdrawn(patent)
        return found if found and found.labels is not None else None

    def find_even_withdrawn(self, patent: Mention) -> Standing | None:
        standing, finder = self._patents
        found = patent.position(finder)
        return None if found is None else standing[found]

    def unasked(self, standing: Standing) -> Labels:
        """The labels that were added after this decision, and on which it is silent."""
        newer = self.labels.newer_than(standing.latest.entry)
        return self.labels.unasked(standing.labels or (), newer)

    def held_out_labels(self) -> set[str]:
        written = (each.labels for each in self.sole.values())
        return {label for labels in written for label in self.labels.follow(labels)}

    def taxonomy(self) -> Taxonomy:
        """Today's labels. One that only a file implied goes with its last use, as a slip should."""
        return self.taxonomy_for({label for each in self.standing for label in each.labels or ()})

    def taxonomy_for(self, used: set[str]) -> Taxonomy:
        """Today's labels, for a caller that knows which of them the decisions use."""
        whole = self.labels.taxonomy()
        wanted = used | self.held_out_labels() | (set(whole.ids) - self.labels.implied)
        return Taxonomy(whole[label] for label in whole.with_ancestors(wanted & set(whole.ids)))
