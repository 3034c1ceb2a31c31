"""The page's label editor: one save, and a trial of a query while it is typed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from patsynth.decisions.label_editor import LabelEditor
from patsynth.review import listing, views
from patsynth.review.session import Session
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.queries import parse_label_query
from patsynth_core.taxonomy import Label, Taxonomy

EXAMPLES = 5

Text = Annotated[str, Field(max_length=10_000)]


class EditRequest(BaseModel):
    """What to do with the label that its sender has `seen`, and the fields as they were typed."""

    action: Literal["save", "drop", "confirm"]
    seen: Label | None = None
    name: Text = ""
    parent: Text = ""
    description: Text = ""
    query: Text = ""
    into: Text = ""

    def apply(self, editor: LabelEditor) -> Iterator[str]:
        """Make the edit, and yield what to say of it."""
        old, taxonomy = self.seen, editor.taxonomy
        if any(each and each not in taxonomy.column for each in (self.parent, self.into)):
            raise InputError("A label that you chose has been renamed or deleted elsewhere.")
        if not old:
            list(editor.add(self.name, None, self.parent or None, self.description, self.query))
            yield f"Added {self.name}"
        elif old.id not in taxonomy.column:
            raise InputError(f"{old.name!r} has been renamed or deleted elsewhere.")
        elif old != taxonomy[old.id]:
            raise InputError(f"{old.name!r} has been changed elsewhere. Check it, and try again.")
        elif self.action == "drop":
            list(editor.drop(old.id))
            yield f"Deleted {old.name}"
        elif self.action == "confirm":
            list(editor.confirm([old.id]))
            yield f"Counted the older decisions as no for {old.name}"
        elif self.into:
            yield self._merge(editor, old, taxonomy)
        else:
            new = editor.update(self._typed_over(old, old))
            yield (
                f"Edited {old.name}"
                if new.name == old.name
                else f"Renamed {old.name} to {new.name}"
            )

    def _typed_over(self, label: Label, old: Label) -> Label:
        """The label, with each field that was changed from `old`."""
        typed = {name: getattr(self, name).strip() for name in ("name", "description", "query")}
        typed["parent"] = self.parent or None
        return replace(
            label, **{x: value for x, value in typed.items() if value != getattr(old, x)}
        )

    def _merge(self, editor: LabelEditor, old: Label, taxonomy: Taxonomy) -> str:
        """The fields that were changed go to the label that stays."""
        list(editor.merge([old.id], self.into))
        target, text = (
            editor.taxonomy[self.into],
            f"Merged {old.name} into {taxonomy[self.into].name}",
        )
        if (wanted := self._typed_over(target, old)) != target:
            editor.update(wanted)
        return text + f", now named {wanted.name}" * (wanted.name != target.name)


def try_query(session: Session, text: str, label: str) -> views.Json:
    """What a query finds, how that agrees with people's decisions on `label`, and what it misses.

    The fair sample and held-out patents are left out: a query fitted to them would spoil them.
    """
    query, search = parse_label_query(text), session.search()
    with session.current() as decisions:
        table, suggestions, judged = decisions.table, session.suggestions, decisions.judged()
        is_hit = listing.hits(search, decisions, query)
        is_open, closed = decisions.is_open(), decisions.history.labels.closed
        usable = [each for x, each in judged.items() if decisions.picked(x) != Picked.RANDOM]
        usable = [x for x in usable if label not in x.unasked and table.has_text[x.row]]
        having = [each.row for each in usable if label in closed(each.labels)]
        hits = [each.row for each in usable if is_hit[each.row]]
        missed = [row for row in having if not is_hit[row]]
        if suggestions and (column := suggestions.taxonomy.column.get(label)) is not None:
            is_likely = suggestions.by_row(suggestions.labels[:, column], 0) > 0
            rows = np.flatnonzero(is_likely & is_open & ~is_hit)
            order = np.argsort(-suggestions.scores[suggestions.place[rows], column], kind="stable")
            missed = [*missed[: EXAMPLES - min(len(rows), 3)], *rows[order[:EXAMPLES]].tolist()]
        shown = [*np.flatnonzero(is_hit & is_open)[:EXAMPLES].tolist(), *hits][:EXAMPLES]
        return {
            "total": int((is_hit & table.can_be_reviewed).sum()),
            "decided_hits": len(hits),
            "having": len(having),
            "right": int(is_hit[having].sum()),
            "hits": [listing.result(session, decisions, row, query) for row in shown],
            "missed": [views.summary(session, decisions, row) for row in missed[:EXAMPLES]],
        }
