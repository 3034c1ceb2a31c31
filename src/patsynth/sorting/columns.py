"""The columns that a spreadsheet of predictions gains."""

from collections.abc import Sequence
from itertools import count

from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import RowStream
from patsynth_train.model import Prediction

ADDED = (
    "predicted labels",
    "predicted names",
    "scores",
    "status",
    "closest patent",
    "closest title",
    "closest labels",
    "similarity",
)
RUNNERS_UP = 3


def status(prediction: Prediction) -> str:
    if not prediction.scores:
        return "no text"
    return "off topic" if prediction.off_topic else "labelled" if prediction.labels else "no label"


class Columns:
    """The user's columns, then ours. A sheet for review gets an empty one to type labels into."""

    def __init__(self, rows: RowStream, taxonomy: Taxonomy, *, for_review: bool) -> None:
        self._taxonomy = taxonomy
        self._named = any(label.name != label.id for label in taxonomy)
        self._with_id = "id" not in rows.columns
        self._blank = [None] if for_review and "labels" not in rows.columns else []
        ours = [
            *(["id"] if self._with_id else []),
            *(["labels"] if self._blank else []),
            *(name for name in ADDED if self._named or name != "predicted names"),
        ]
        self.header = [*rows.header, *(_unused(name, rows.header) for name in ours)]

    def row(self, cells: Sequence[object], prediction: Prediction) -> list[object]:
        labels, closest = prediction.labels, prediction.closest
        names = "; ".join(self._taxonomy[label].name for label in labels)
        ranked = sorted(
            prediction.scores.items(), key=lambda each: (each[0] not in labels, -each[1])
        )
        shown = [f"{label}: {score:.2f}" for label, score in ranked[: len(labels) + RUNNERS_UP]]
        evidence = (
            [closest.id, closest.title, "; ".join(closest.labels), closest.similarity]
            if closest
            else [None] * 4
        )
        return [
            *cells,
            *([prediction.id] if self._with_id else []),
            *self._blank,
            "; ".join(labels),
            *([names] if self._named else []),
            "; ".join(shown),
            status(prediction),
            *evidence,
        ]


def _unused(name: str, header: Sequence[str]) -> str:
    taken = {each.strip().lower() for each in header}
    spellings = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(spelling for spelling in spellings if spelling not in taken)
