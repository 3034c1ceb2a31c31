"""`patsynth labels`: changes to the taxonomy, which earlier decisions follow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from patsynth.decisions.log import Edit, Entry
from patsynth.decisions.own_sheets import ACCEPTS
from patsynth.decisions.recorder import Recorder
from patsynth.project import Project, paths
from patsynth.project.params import editing
from patsynth_core.console import shell_words
from patsynth_core.errors import InputError
from patsynth_core.queries import parse_label_query
from patsynth_core.taxonomy import Label
from patsynth_readers.answers import answer_key, says
from patsynth_readers.labels import PATH_SEPARATOR, LabelMatcher, label_key, steps
from patsynth_readers.limits import check_label_count, check_label_length
from patsynth_readers.phrases import counted, listed


class EditError(InputError):
    """An edit is refused. The page shows only the `reason`, and a terminal also the `command`."""

    def __init__(self, reason: str, command: str) -> None:
        super().__init__(f"{reason} {command}")
        self.reason = reason


class LabelEditor:
    """Checks and logs edits of the taxonomy. Each method yields what to tell the user."""

    def __init__(self, recorder: Recorder) -> None:
        if recorder.project.params.data.is_demo:
            raise EditError(
                "The demo's labels are fixed.",
                "Make your own project with `patsynth init --documents`.",
            )
        self._recorder, self._labels = recorder, recorder.history.labels
        self.taxonomy = recorder.decisions.taxonomy
        # Labels that fell out of use would otherwise stand in the way of their names.
        unused = [each for each in self._labels.by_id if each not in self.taxonomy.column]
        if unused:
            recorder.record(Entry(edits=[Edit("drop", each) for each in unused]))

    def add(
        self, written: str, name: str | None, parent: str | None, description: str, query: str = ""
    ) -> Iterator[str]:
        *path, last = steps(_clean(written)) or [""]
        if path and parent:
            raise InputError("Either choose a parent or write one before a '>', not both.")
        above = self._find(parent or PATH_SEPARATOR.join(path)) if path or parent else None
        label_id = f"{above.id}{PATH_SEPARATOR}{last}" if above and path else last
        label = Label(label_id, _clean(name or last), above.id if above else None, description)
        label = replace(label, query=_checked(query))
        self._check_free(label, None)
        check_label_count(label.id, len(self.taxonomy) + 1)
        self._record([Edit("put", label.id, label)])
        yield f"Added {label.id!r}."
        if count := self._recorder.decisions.unasked_counts()[label.id]:
            yield (
                f"{counted(count, 'earlier decision')} will not count as no for it. Add a sheet "
                "that names it for the patents that have it, which keep their other labels. "
                f"Then run: patsynth labels confirm {shell_words(label.id)}"
            )

    def confirm(self, written: Sequence[str]) -> Iterator[str]:
        ids = [self._find(each).id for each in written]
        counts = self._recorder.decisions.unasked_counts()
        self._record([Edit("confirm", each) for each in ids])
        for label in ids:
            yield f"{counted(counts[label], 'earlier decision')} now count as no for {label!r}."

    def describe(self, written: str, description: str) -> Iterator[str]:
        label = replace(self._find(written), description=description.strip())
        self._record([Edit("put", label.id, label)])
        yield f"{'Set' if label.description else 'Removed'} the scope note of {label.id!r}."

    def set_query(self, written: str, query: str) -> Iterator[str]:
        label = replace(self._find(written), query=_checked(query))
        self._record([Edit("put", label.id, label)])
        yield f"{'Set' if label.query else 'Removed'} the query of {label.id!r}."

    def update(self, wanted: Label) -> Label:
        """Give the label `wanted.id` another name, parent, scope note and query in one edit."""
        old, name = self._find(wanted.id), _clean(wanted.name)
        if name != old.name and len(steps(name)) > 1:
            raise InputError("A name cannot hold a '>'. Choose the parent from its list.")
        label_id = f"{old.parent}{PATH_SEPARATOR}{name}" if self._is_path(old) else old.id
        query = old.query if wanted.query == old.query else _checked(wanted.query)
        label = replace(
            wanted, id=name if old.id == old.name else label_id, name=name, parent=old.parent
        )
        label = self._under(replace(label, query=query), self._new_parent(old, wanted.parent))
        if (label.id, label.name, label.parent) == (old.id, old.name, old.parent):
            self._record([Edit("put", old.id, label)])
        else:
            self._replace(old, label)
        return label

    def rename(self, written: str, new: str) -> Iterator[str]:
        """Rename a label. If it has a code and a name, the one that was typed changes."""
        old, new = self._find(written), _clean(new)
        *path, last = steps(new) or [""]
        if path and self._find(PATH_SEPARATOR.join(path)).id != old.parent:
            raise InputError("To give a label another parent, use `patsynth labels move`.")
        if self._is_path(old):
            label = replace(old, id=f"{old.parent}{PATH_SEPARATOR}{last}", name=last)
        elif label_key(written) == label_key(old.id):
            label = replace(old, id=last, name=last if old.name == old.id else old.name)
        else:
            label = replace(old, name=last)
        self._replace(old, label)
        yield f"Renamed {written!r} to {last!r}, on {self._patents(label.id)}."

    def merge(self, written: Sequence[str], into: str) -> Iterator[str]:
        target = self._find(into)
        sources = list(dict.fromkeys(map(self._find, written)))
        ids = [each.id for each in sources]
        if set(ids) & set(self.taxonomy.with_ancestors([target.id])):
            raise InputError(
                f"{target.name!r} cannot take in itself or a label above it. Merge the lower "
                "label into the higher one."
            )
        # The deepest go first, while they still have their ids.
        deepest = sorted(sources, key=lambda each: -len(self._labels.above(each.id)))
        edits = [Edit("merge", each.id, target) for each in deepest]
        edits += (edit for each in deepest for edit in self._repathed(each, target.id, ids))
        self._record(edits)
        yield f"Merged {listed(ids)} into {target.id!r}, now on {self._patents(target.id)}."

    def move(self, written: str, parent: str | None) -> Iterator[str]:
        old = self._find(written)
        label = self._under(old, above := self._new_parent(old, parent))
        self._replace(old, label)
        place = f"under {above!r}" if above else "to the top"
        yield f"Moved {old.name!r} {place}, with its {self._patents(label.id)}."

    def drop(self, written: str) -> Iterator[str]:
        old = self._find(written)
        if len(self.taxonomy) == 1:
            raise InputError(f"{old.name!r} is the only label. Add another first.")
        had, without = self._patents(old.id), self._without_label()
        self._record([Edit("drop", old.id), *self._repathed(old, old.parent)])
        yield f"Dropped {old.id!r}, which was on {had}."
        if old.parent:
            yield f"They keep its parent, {old.parent!r}."
        elif emptied := self._without_label() - without:
            yield f"Now decided as having no label: {counted(emptied, 'patent')}."

    def _replace(self, old: Label, new: Label) -> None:
        self._check_free(new, old)
        self._record([Edit("rename", old.id, new), *self._repathed(old, new.id)])

    def _new_parent(self, label: Label, written: str | None) -> str | None:
        above = self._find(written).id if written else None
        if above and label.id in self.taxonomy.with_ancestors([above]):
            raise InputError(f"{label.name!r} cannot move under itself or a label below it.")
        return above

    def _record(self, edits: list[Edit]) -> None:
        # A label that only a sheet implied becomes a lasting one, or this edit could drop it.
        kept = [Edit("put", x.id, x) for x in self.taxonomy if x.id in self._labels.implied]
        touched = {each for edit in edits for each in self._labels.closed((edit.id,))}
        edits = [*(x for x in kept if x.id in touched), *edits]
        screened = self._recorder.project.params.screening.label
        self._recorder.record(Entry(action="edit", edits=edits, screened=screened))
        self.taxonomy = self._recorder.decisions.taxonomy

    def _find(self, written: str) -> Label:
        if written in self.taxonomy.column:
            return self.taxonomy[written]
        matcher = LabelMatcher(self.taxonomy)
        found, unknown = matcher.match([written])
        if unknown or len(found) != 1:
            raise EditError(matcher.complaint(written), "`patsynth labels` lists them.")
        return self.taxonomy[found[0]]

    def _check_free(self, label: Label, old: Label | None) -> None:
        check_label_length(label.id[:20], label.id)
        for each in {label.id, label.name} - ({old.id, old.name} if old else set()):
            if not each or ";" in each or "|" in each:
                raise InputError("A label needs a name, without ; or |, which separate labels.")
            if answer_key(each) in ACCEPTS or (says(each, marks=False) and len(self.taxonomy) > 1):
                raise InputError(f"{each!r} is an answer in a sheet. Choose another name.")
        own = old and old.id
        for other in self.taxonomy:
            is_sibling = other.parent == label.parent
            if other.id != own and (
                label_key(label.id) == label_key(other.id)
                or (is_sibling and label_key(label.name) == label_key(other.name))
            ):
                raise EditError(
                    f"There is a label {other.name!r} already.",
                    "To join two labels, use `patsynth labels merge`.",
                )
        for spelling, now in self._labels.former.items():
            if now not in (None, own, label.parent) and label_key(spelling) == label_key(label.id):
                heir = self._labels.by_id[now].name if now in self._labels.by_id else now
                raise InputError(
                    f"In earlier sheets and models, {spelling!r} means what is now {heir!r}. "
                    "Choose another name."
                )

    def _is_path(self, label: Label) -> bool:
        return label.id == f"{label.parent}{PATH_SEPARATOR}{label.name}"

    def _under(self, label: Label, parent: str | None) -> Label:
        if not self._is_path(label):
            return replace(label, parent=parent)
        path = PATH_SEPARATOR.join(filter(None, (parent, label.name)))
        return replace(label, id=path, parent=parent)

    def _repathed(self, old: Label, heir: str | None, gone: Sequence[str] = ()) -> Iterator[Edit]:
        """Rename the labels below `old` whose id is their path."""
        for child in self._labels.children(old.id):
            moved = self._under(child, heir)
            if child.id not in gone and moved.id != child.id:
                yield Edit("rename", child.id, moved)
                yield from self._repathed(child, moved.id, gone)

    def _patents(self, label: str) -> str:
        return counted(self._recorder.decisions.counts()[label], "patent")

    def _without_label(self) -> int:
        return sum(not each.labels for each in self._recorder.decisions.judged().values())


def edit_labels(recorder: Recorder, change: Callable[[LabelEditor], Iterable[str]]) -> list[str]:
    """Log a change of the taxonomy as one entry, and return what to tell.

    The label that is screened for follows it.
    """
    labels, screened = recorder.history.labels, recorder.project.params.screening.label
    sought, editor = labels.by_id.get(screened or ""), LabelEditor(recorder)
    start = len(recorder.pending)
    said = list(change(editor))
    edits = [edit for entry in recorder.pending[start:] for edit in entry.edits]
    recorder.pending[start:] = [replace(each, edits=edits) for each in recorder.pending[start:][:1]]
    if sought and sought.id not in labels.by_id:
        if Edit("drop", sought.id) in edits:
            raise EditError(
                f"The project screens for {sought.name!r}, so that label must stay.",
                "To drop it, first change screening.label in params.yaml.",
            )
        [heir] = labels.follow((sought.id,))
        recorder.write()
        screen_for(recorder.project, heir)
        said.append(f"Screening is now for {heir!r}, and its stopping rule starts again.")
    return said


def screen_for(project: Project, label: str) -> None:
    """Name `label` in params.yaml as the one to find."""
    with editing(project / paths.PARAMS) as params:
        params["screening"]["label"] = label


def _checked(query: str) -> str:
    if query.strip():
        parse_label_query(query)
    return query.strip()


def _clean(name: str) -> str:
    return " ".join("".join(filter(str.isprintable, " ".join(name.split()))).split())
