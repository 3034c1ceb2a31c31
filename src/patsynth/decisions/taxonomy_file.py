"""An edit of the taxonomy file, as edits of the log's taxonomy."""

from collections.abc import Sequence
from dataclasses import fields, replace

from patsynth.decisions.label_history import LabelHistory
from patsynth.decisions.log import Edit
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers.labels import LabelMatcher


def file_edits(
    history: LabelHistory, old: Sequence[Label], new: Taxonomy
) -> tuple[list[Edit], list[str]]:
    """Return the edits that a new version of the file makes, and the labels that it drops.

    Only what differs from the `old` version counts, so `patsynth labels` is not undone.
    """
    was, matcher = {label.id: label for label in old}, LabelMatcher(new)
    now: dict[str | None, str | None] = {
        label.id: history.former.get(label.id, label.id) if label.id in was else label.id
        for label in new
    }
    edits, removed = list[Edit](), []
    for label in history.by_id.values():
        if label.id in now.values() or not (label.id in was or label.id in history.implied):
            continue
        # A label that only got another code, or a code at last, stays the same label.
        matches = (matcher.match([each]) for each in (label.id, label.name))
        heir = next((found[0] for found, unknown in matches if len(found) == 1 and not unknown), "")
        if heir and heir not in (*history.by_id, *was, *(x.to.id for x in edits if x.to)):
            edits.append(
                Edit("rename", label.id, replace(new[heir], parent=now.get(new[heir].parent)))
            )
        else:
            removed.append(label.id)
    for label in new:
        if not (target := now[label.id]) or label == was.get(label.id):
            continue
        before, current = was.get(label.id), history.by_id.get(target)
        wanted = replace(label, id=target, parent=now.get(label.parent))
        if before and current:
            names = (each.name for each in fields(Label))
            changed = (name for name in names if getattr(before, name) != getattr(label, name))
            wanted = replace(current, **{name: getattr(wanted, name) for name in changed})
        edits.append(Edit("put", target, wanted))
    return edits, removed
