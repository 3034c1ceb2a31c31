"""The columns that a sorted or review sheet gains."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from patsynth.decisions import own_columns as own
from patsynth.results.delivery import ComparedRow
from patsynth.results.sorted_rows import SortedRow
from patsynth.results.sorting import Sorting
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import Row
from patsynth_readers.answers import says
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.values import items_of

RUNNERS_UP = 3
# What a sheet gains with `--since`.
CHANGE, MODEL_NOW = "change", "model now says"
# The widths of a review sheet's first columns, which leave room for the prediction.
WIDTHS, TYPED_WIDTH = {"id": 16, "title": 26, "abstract": 62}, 20


class Columns:
    """The user's columns, then ours. `review` has the rows of a sheet to type labels into.

    Such a sheet opens with the patent's number and text, the column to type in, and the
    prediction. `in_view` has the widths of those up to the column to type in. The columns of an
    earlier sorting are left out.
    """

    def __init__(self, sorting: Sorting, review: Iterable[Row] | None) -> None:
        rows, taxonomy = sorting.rows, sorting.sorter.taxonomy
        self.taxonomy, self.for_review = taxonomy, review is not None
        self._stamp = str(len(sorting.sorter.decisions.history.entries))
        self._named = any(label.name != label.id for label in taxonomy)
        self._with_id = "id" not in rows.columns
        self._typed, theirs = own.typed_column(rows.header), list(rows.header)
        if review and self._typed and not _are_labels(review, self._typed.position, taxonomy):
            theirs[self._typed.position] = _unused("labels in export", theirs)
            self._typed = None
        self._blank = [None] if self.for_review and not self._typed else []
        ours = [
            *(["id"] if self._with_id else []),
            *([own.TYPED] if self._blank else []),
            *(name for name in own.ADDED if self._named or name != own.NAMES),
        ]
        ours[-1:-1] = [CHANGE, MODEL_NOW] if sorting.since else []
        stale = _earlier_columns(theirs)
        theirs = ["" if at in stale else name for at, name in enumerate(theirs)]
        header = [*theirs, *(_unused(name, theirs) for name in ours)]
        self.hidden, self.in_view = header[-1:], list[int]()
        self._order, self.typed_at = [at for at in range(len(header)) if at not in stale], None
        if self.for_review and (typed := own.typed_column(header)):
            first = {rows.sources[x][0].position: WIDTHS[x] for x in WIDTHS if x in rows.sources}
            first[typed.position] = TYPED_WIDTH
            self.in_view, self.typed_at = list(first.values()), len(first) - 1
            predicted = (own.own_column(header, name) for name in (own.PREDICTED, own.NAMES))
            front = [*first, *(each.position for each in predicted if each)]
            self._order = list(dict.fromkeys([*front, *self._order]))
            for other in own.typed_columns(header)[:-1]:
                header[other.position] = _unused("labels in export", header)
        self.header = [header[at] for at in self._order]

    def row(self, each: SortedRow) -> list[object]:
        cells = self._cells(each)
        return [cells[at] for at in self._order]

    def _cells(self, each: SortedRow) -> list[object]:
        labels, closest, cells = each.labels, each.prediction.closest, each.row.cells
        ids, names = "; ".join(labels), "; ".join(self.taxonomy[label].name for label in labels)
        ranked = sorted(
            each.prediction.scores.items(), key=lambda one: (one[0] not in labels, -one[1])
        )
        shown = [f"{label}: {score:.2f}" for label, score in ranked[: len(labels) + RUNNERS_UP]]
        evidence = (
            [closest.id, closest.title, "; ".join(closest.labels), closest.similarity]
            if closest
            else [None] * len(own.EVIDENCE)
        )
        # In a review sheet, whatever stands in the column to type in is a decision.
        typed = cells[self._typed.position] if self._typed and not self.for_review else None
        digests = own.cell_digest(ids), own.cell_digest(names), own.cell_digest(typed)
        return [
            *cells,
            *([each.prediction.id] if self._with_id else []),
            *self._blank,
            ids,
            *([names] if self._named else []),
            "; ".join(shown),
            each.status + " (no answer from the LLM)" * bool(each.ask_failed),
            *evidence,
            str(each.decided_by) if each.prediction.scores or each.decision is not None else None,
            max(each.prediction.scores.values(), default=None),
            *(_changes(each) if isinstance(each, ComparedRow) else []),
            str(own.RowCheck(each.picked, *digests, self._with_id, self._stamp)),
        ]


def _changes(row: ComparedRow) -> list[str | None]:
    return [row.change, None if row.model_now is None else "; ".join(row.model_now) or "none"]


def _earlier_columns(header: Sequence[str]) -> set[int]:
    """The positions of the columns that patsynth added, if this is one of its sheets.

    Each sorting added one of each name, after any that the user has of that name.
    """
    places: dict[str, list[int]] = {}
    for at, name in enumerate(header):
        places.setdefault(re.sub(r" \(\d+\)$", "", name.strip()), []).append(at)
    sortings = len(places.get(own.PREDICTED, ())) * own.is_own_sheet(header)
    ours = (*own.ADDED, *((CHANGE, MODEL_NOW) if MODEL_NOW in places else ()))
    return {at for name in ours for at in places.get(name, [])[::-1][:sortings]}


def _are_labels(rows: Iterable[Row], position: int, taxonomy: Taxonomy) -> bool:
    """Whether a column holds nothing but labels and answers, unlike a service's own tags."""
    written = {item for row in rows for item in items_of(row.cells[position]) if not says(item)}
    return not LabelMatcher(taxonomy).match(sorted(written))[1]


def _unused(name: str, header: Sequence[str]) -> str:
    taken = {each.strip().lower() for each in header}
    spellings = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(spelling for spelling in spellings if spelling not in taken)
