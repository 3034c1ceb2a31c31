"""What the quick classifier suggests for the table's patents at one moment."""

from dataclasses import dataclass, replace

import numpy as np

from patsynth.decisions.log import Labels
from patsynth.patents.table import PatentTable
from patsynth.suggest.evidence import WordEvidence
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.taxonomy import Taxonomy


@dataclass(frozen=True, slots=True)
class Objection:
    """The model doubts `label` in a person's `given` labels. `strength` is from 0 to 1."""

    given: Labels
    label: str
    is_missing: bool
    strength: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestions:
    """Scores and labels for the patents that are embedded so far, and which to offer next.

    `place` has each row's place in the arrays, or -1. `queue` has the keys of the patents to
    offer, each with how it was picked. `by_llm` marks the patents whose labels are an LLM's answer.
    """

    taxonomy: Taxonomy
    place: Integers
    embeddings: Floats
    scores: Floats
    labels: Bools
    off_topic: Bools
    by_llm: Bools
    doubts: Floats
    words: WordEvidence
    queue: list[tuple[str, str]]

    def labels_of(self, row: int, today: Taxonomy) -> Labels | None:
        """The most specific labels, or None for a patent that is not embedded yet."""
        if self.place[row] < 0:
            return None
        ids = (self.taxonomy.ids[at] for at in np.flatnonzero(self.labels[self.place[row]]))
        return today.most_specific([each for each in ids if each in today.column])

    def by_row(self, values: Floats | Bools, missing: float) -> Floats:
        """Spread one of the arrays over the table's rows."""
        return np.where(self.place >= 0, values[self.place], missing)

    def with_rows(self, count: int) -> "Suggestions":
        """The same suggestions, for a table that has grown to `count` rows."""
        return replace(
            self, place=np.pad(self.place, (0, count - len(self.place)), constant_values=-1)
        )

    def for_table(self, old: PatentTable, new: PatentTable) -> "Suggestions":
        """The same suggestions, for the rows of a table that was built again."""
        rows = np.array([old.row_of.get(key, -1) for key in new.keys], dtype=int)
        return replace(self, place=np.where(rows >= 0, self.place[rows], -1))
