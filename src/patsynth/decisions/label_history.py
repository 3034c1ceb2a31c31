"""The taxonomy as its edits left it, and what older labels have become."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from patsynth.decisions.log import Edit, Labels
from patsynth_core.taxonomy import Label, Taxonomy


@dataclass(frozen=True, slots=True)
class LabelChange:
    """In `entry`, `old` became `new`, and stopped implying the labels that it `left`."""

    entry: int
    old: str
    new: str | None
    left: Labels = ()


class LabelHistory:
    """Today's labels, by id, and the edits that led to them.

    `since` has the entry from which decisions answer each label. `implied` labels came with a
    sheet, and `added` ones by an edit. `former` maps each old spelling to today's label, and
    `renamed` the old ids of renamed labels.
    """

    def __init__(self) -> None:
        self.by_id: dict[str, Label] = {}
        self.implied: set[str] = set()
        self.added: set[str] = set()
        self.since: dict[str, int] = {}
        self.former: dict[str, str | None] = {}
        self.renamed: dict[str, str] = {}
        self._changes: list[LabelChange] = []
        self._confirmed: dict[str, int] = {}
        self._named: dict[str, int] = {}
        self._newer: dict[int, Labels] = {}

    def taxonomy(self) -> Taxonomy:
        return Taxonomy(self.by_id.values())

    def apply(self, edit: Edit, entry: int) -> None:
        """Apply one edit. A label that is renamed to the id of another is merged into it."""
        old, new = self.by_id.get(edit.id), edit.to
        self._newer.clear()
        if edit.kind == "confirm":
            self.since[edit.id], self._confirmed[edit.id] = 0, entry
        elif new and edit.kind != "merge" and (new.id == edit.id or new.id not in self.by_id):
            self._put(old, new, entry)
            if edit.kind == "imply":
                self.implied.add(new.id)
            elif edit.kind == "put":
                self.implied.discard(new.id)
                self.added |= set() if old else {new.id}
        elif old:
            heir = new.id if new else old.parent
            left = self.above(old.id) if new else ()
            self._changes.append(LabelChange(entry, old.id, heir, left))
            self._retire(old, heir)
            del self.by_id[old.id], self.since[old.id]
            self.implied.discard(old.id)
            self.added.discard(old.id)

    def retract(self, edits: Sequence[Edit], entry: int) -> None:
        """Record that these edits were undone, so that a model with their labels goes back too."""
        for edit in reversed(edits):
            if edit.to and edit.to.id not in self.by_id:
                heir = edit.id if edit.id in self.by_id else None
                self._changes.append(LabelChange(entry, edit.to.id, heir))
                self.former[edit.to.id] = heir

    def _put(self, old: Label | None, new: Label, entry: int) -> None:
        if old is None:
            self.by_id[new.id], self.since[new.id] = new, entry
        else:
            if (old.id, old.parent) != (new.id, new.parent):
                left = self.above(old.id) if old.parent != new.parent else ()
                self._changes.append(LabelChange(entry, old.id, new.id, left))
            if (old.id, old.name) == (new.id, new.name):
                self.by_id[old.id] = new
                return
            renamed = (new if each is old else each for each in self.by_id.values())
            self.by_id = {each.id: each for each in renamed}
            self.since[new.id] = self.since.pop(old.id)
            self._confirmed[new.id] = self._confirmed.pop(old.id, 0)
            self.implied, self.added = (
                {new.id if each == old.id else each for each in some}
                for some in (self.implied, self.added)
            )
            self._retire(old, new.id)
            self.renamed = {x: new.id if now == old.id else now for x, now in self.renamed.items()}
            self.renamed[old.id] = new.id
        if old is None or old.id != new.id:
            self._named[new.id] = len(self._changes)
        for spelling in (new.id, new.name):
            self.former.pop(spelling, None)

    def _retire(self, old: Label, heir: str | None) -> None:
        self.former = {name: heir if now == old.id else now for name, now in self.former.items()}
        self.former |= {old.id: heir, old.name: heir}
        for child in self.children(old.id):
            self.by_id[child.id] = replace(child, parent=heir)

    def children(self, parent: str | None) -> list[Label]:
        return [each for each in self.by_id.values() if each.parent == parent]

    def above(self, label: str) -> Labels:
        found: list[str] = []
        while label in self.by_id and (parent := self.by_id[label].parent) and parent not in found:
            found.append(label := parent)
        return tuple(found)

    def follow(self, labels: Labels, entry: int | None = None) -> Labels:
        """Translate labels that were given in `entry`, or at an unknown time, to those of today."""
        if not self._changes:
            return labels
        # An id that came back into use is taken in its present meaning.
        begins = {each: self._named[each] for each in labels if each in self.by_id}
        for number, change in enumerate(self._changes):
            is_later = (
                number >= begins.get(change.old, 0) if entry is None else change.entry > entry
            )
            if is_later and change.old in labels:
                kept = (each for each in labels if each not in change.left)
                now = (change.new if each == change.old else each for each in kept)
                labels = tuple(dict.fromkeys(filter(None, now)))
        return labels

    def current(self, labels: Iterable[str]) -> Labels:
        """Translate labels that are given now, but perhaps by former names, to those of today."""
        now = (each if each in self.by_id else self.former.get(each, each) for each in labels)
        return tuple(dict.fromkeys(filter(None, now)))

    def closed(self, labels: Iterable[str]) -> set[str]:
        """The labels and all that they imply."""
        return {each for label in labels for each in (label, *self.above(label))}

    def most_specific(self, labels: Labels) -> Labels:
        """The labels that no other of them implies."""
        implied = {each for label in labels for each in self.above(label)}
        return tuple(each for each in dict.fromkeys(labels) if each not in implied)

    def are_same(self, one: Labels | None, other: Labels | None) -> bool:
        """Whether two answers agree, parents aside."""
        if one is None or other is None:
            return one is other
        return one == other or self.closed(one) == self.closed(other)

    def newer_than(self, entry: int) -> Labels:
        if entry not in self._newer:
            self._newer[entry] = tuple(x for x, since in self.since.items() if since > entry)
        return self._newer[entry]

    def unasked(self, labels: Labels, entry: int, left_open: Labels = ()) -> Labels:
        """The labels with neither yes nor no in an answer: newer ones, and those it `left_open`.

        Its no to any other label is also a no to everything below that one.
        """
        silent = self.newer_than(entry)
        if left_open:
            now = (self.renamed.get(each, each) for each in left_open)
            still = (x for x in now if x in self.by_id and self._confirmed.get(x, 0) < entry)
            silent = tuple(dict.fromkeys((*silent, *still)))
        given = self.closed(labels) if silent else set()
        return tuple(
            label
            for label in silent
            if label not in given and all(x in given or x in silent for x in self.above(label))
        )
