"""The taxonomy as its edits left it, and what older labels have become."""

from dataclasses import dataclass, replace

from patsynth.project.decisions.log import Edit, Labels
from patsynth_core.taxonomy import Label, Taxonomy


@dataclass(frozen=True, slots=True)
class Step:
    """In `entry`, `old` became `new`, and stopped implying the labels that it `left`."""

    entry: int
    old: str
    new: str | None
    left: Labels = ()


class LabelHistory:
    """`since` is the entry from which decisions answer a label.

    `former` maps each old spelling to today's label, and `renamed` the old ids of renamed labels.
    """

    def __init__(self) -> None:
        self.by_id: dict[str, Label] = {}
        self.implied: set[str] = set()
        self.since: dict[str, int] = {}
        self.former: dict[str, str | None] = {}
        self.renamed: dict[str, str] = {}
        self.steps: list[Step] = []
        self._named: dict[str, int] = {}
        self._newer: dict[int, Labels] = {}

    def taxonomy(self) -> Taxonomy:
        return Taxonomy(self.by_id.values())

    def apply(self, edit: Edit, entry: int) -> None:
        """A label that is renamed to the id of another is merged into that one."""
        old, new = self.by_id.get(edit.id), edit.to
        self._newer.clear()
        if edit.kind == "confirm":
            self.since[edit.id] = 0
        elif new and edit.kind != "merge" and (new.id == edit.id or new.id not in self.by_id):
            self._put(old, new, entry)
            if edit.kind == "imply":
                self.implied.add(new.id)
            elif edit.kind == "put":
                self.implied.discard(new.id)
        elif old:
            heir = new.id if new else old.parent
            left = self.above(old.id) if new else ()
            self.steps.append(Step(entry, old.id, heir, left))
            self._retire(old, heir)
            del self.by_id[old.id], self.since[old.id]
            self.implied.discard(old.id)

    def _put(self, old: Label | None, new: Label, entry: int) -> None:
        if old is None:
            self.by_id[new.id], self.since[new.id] = new, entry
        else:
            if (old.id, old.parent) != (new.id, new.parent):
                left = self.above(old.id) if old.parent != new.parent else ()
                self.steps.append(Step(entry, old.id, new.id, left))
            if (old.id, old.name) == (new.id, new.name):
                self.by_id[old.id] = new
                return
            renamed = (new if each is old else each for each in self.by_id.values())
            self.by_id = {each.id: each for each in renamed}
            self.since[new.id] = self.since.pop(old.id)
            if old.id in self.implied:
                self.implied = self.implied - {old.id} | {new.id}
            self._retire(old, new.id)
            self.renamed = {x: new.id if now == old.id else now for x, now in self.renamed.items()}
            self.renamed[old.id] = new.id
        if old is None or old.id != new.id:
            self._named[new.id] = len(self.steps)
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
        """Today's form of labels that were given in `entry`, or at a time that is not known."""
        if not self.steps:
            return labels
        # An id that came back into use is taken in its present meaning.
        begins = {each: self._named[each] for each in labels if each in self.by_id}
        for number, step in enumerate(self.steps):
            is_later = number >= begins.get(step.old, 0) if entry is None else step.entry > entry
            if is_later and step.old in labels:
                kept = (each for each in labels if each not in step.left)
                now = (step.new if each == step.old else each for each in kept)
                labels = tuple(dict.fromkeys(filter(None, now)))
        return labels

    def closed(self, labels: Labels) -> set[str]:
        """The labels and all that they imply."""
        return {each for label in labels for each in (label, *self.above(label))}

    def newer_than(self, entry: int) -> Labels:
        if entry not in self._newer:
            self._newer[entry] = tuple(x for x, since in self.since.items() if since > entry)
        return self._newer[entry]

    def unasked(self, labels: Labels, newer: Labels) -> Labels:
        """Those of the `newer` labels on which a decision is silent.

        Its no to an older label is also a no to everything below that one.
        """
        if not newer:
            return ()
        given = self.closed(labels)
        return tuple(
            label
            for label in newer
            if label not in given
            and all(each in given or each in newer for each in self.above(label))
        )
