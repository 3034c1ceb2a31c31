"""The weighted rows that one fit learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.taxonomy import Taxonomy


@dataclass(frozen=True)
class TrainingSet:
    """Weighted examples. The last three fields are for a learner that takes steps.

    It draws `epoch_rows` rows an epoch, if given, in place of all. It learns the rows marked `late`
    after the others, or, if `interleaved`, in batches of their own between them.
    """

    documents: list[Document]
    labels: Bools
    weights: Floats
    epoch_rows: int | None = None
    late: Bools | None = None
    interleaved: bool = False

    @classmethod
    def of(cls, documents: Sequence[Document], taxonomy: Taxonomy) -> "TrainingSet":
        return cls(list(documents), taxonomy.matrix(documents), np.ones(len(documents)))

    def plus(self, documents: Sequence[Document], labels: Bools, weight: float) -> "TrainingSet":
        return TrainingSet(
            [*self.documents, *documents],
            np.concatenate([self.labels, labels]),
            np.concatenate([self.weights, np.full(len(documents), weight)]),
            self.epoch_rows and self.epoch_rows + len(documents),
            None if self.late is None else np.append(self.late, self.late[[0] * len(documents)]),
            self.interleaved,
        )

    @property
    def phases(self) -> list[Bools]:
        """The rows of each phase of training."""
        if self.late is None or self.interleaved:
            return [np.ones(len(self.weights), dtype=bool)]
        return [rows for rows in (~self.late, self.late) if rows.any()]


def label_names(taxonomy: Taxonomy) -> list[Document]:
    """Each label's name and description as one example of it."""
    return [
        Document(id=label.id, title=label.name, abstract=label.description, labels=(label.id,))
        for label in taxonomy
    ]
