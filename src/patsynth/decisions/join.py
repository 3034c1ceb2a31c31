"""Joining another log of decisions, such as a colleague's, to the project's."""

from dataclasses import replace

from patsynth.decisions.history import History
from patsynth.decisions.label_history import LabelHistory
from patsynth.decisions.log import Decision, Edit, Entry


def entries_to_join(ours: History, theirs: History) -> list[Entry]:
    """The entries that only `theirs` has, as they must be appended to `ours`.

    Their labels follow our edits of the taxonomy. Where both have a file of one name, ours stays.
    """
    joined, replayed = ours.copy(), History()
    number_of = {entry.id: number for number, entry in enumerate(ours.entries, start=1)}
    taken = {*ours.first_kept, *(file.path for file in ours.sole.values())}
    for entry in theirs.entries:
        replayed.apply(entry)
        if entry.id in number_of:
            continue
        # Each edit is fitted to the labels as the edits before it left them.
        labels, edits = joined.copy().labels if entry.edits else joined.labels, []
        for edit in entry.edits:
            if fitted := _fit_edit(edit, labels):
                labels.apply(fitted, len(joined.entries) + 1)
                edits.append(fitted)
        known = set(labels.current(replayed.labels.by_id))
        unknown = tuple(each for each in labels.by_id if each not in known)
        joined.apply(
            replace(
                entry,
                joined=True,
                undoes=tuple(number_of[theirs.entries[each - 1].id] for each in entry.undoes),
                kept={path: each for path, each in entry.kept.items() if path not in taken},
                files=[x for x in entry.files if x.path not in taken and x.role not in ours.sole],
                edits=edits,
                decisions=[_fit_decision(each, labels, unknown) for each in entry.decisions],
            )
        )
        number_of[entry.id] = len(joined.entries)
    return joined.entries[len(ours.entries) :]


def _fit_edit(edit: Edit, labels: LabelHistory) -> Edit | None:
    """Translate their edit to our labels. None if our own edits made it needless or impossible."""
    label = next((each for each in labels.current([edit.id]) if each in labels.by_id), None)
    if not edit.to:
        return edit if edit.id == label else None
    parent = next(iter(labels.current(filter(None, [edit.to.parent]))), None)
    to = replace(edit.to, parent=parent if parent in labels.by_id else None)
    if not label:
        return Edit(edit.kind, to.id, to) if edit.kind in ("put", "imply") else None
    if edit.kind == "imply" or (label != edit.id and edit.kind != "merge"):
        return None
    if edit.kind == "merge":
        heir = next((each for each in labels.current([to.id]) if each in labels.by_id), label)
        to = labels.by_id[heir]
    is_circular = label in labels.closed(filter(None, [to.parent]))
    is_merged_already = edit.kind == "merge" and to.id == label
    return None if is_circular or is_merged_already else Edit(edit.kind, label, to)


def _fit_decision(decision: Decision, labels: LabelHistory, unknown: tuple[str, ...]) -> Decision:
    """Translate their decision to our labels. It is silent on the labels that they never saw."""
    given = decision.labels and tuple(
        x for x in labels.current(decision.labels) if x in labels.by_id
    )
    return replace(decision, labels=given, unasked=(*decision.unasked, *unknown))
