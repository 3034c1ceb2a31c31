"""What the page knows of the patents at one moment, from the decisions up to then."""

from dataclasses import dataclass, replace

import numpy as np

from patsynth.project.decisions.log import Labels
from patsynth.review.evidence import Words
from patsynth.review.patents import Patents
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.taxonomy import Taxonomy


@dataclass(frozen=True, slots=True)
class Objection:
    """The model is `strength` sure that a person's `given` labels are wrong about `label`."""

    given: Labels
    label: str
    is_missing: bool
    strength: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Learned:
    """The arrays cover the patents that were embedded. `place` has each row's place there, or -1.

    `queue` has the keys of the patents to offer next, each with the reason.
    """

    taxonomy: Taxonomy
    place: Integers
    embeddings: Floats
    scores: Floats
    labels: Bools
    off_topic: Bools
    doubts: Floats
    words: Words
    queue: list[tuple[str, str]]

    def suggested(self, row: int, today: Taxonomy) -> Labels | None:
        """The most specific labels, or None for a patent that is not embedded yet."""
        if self.place[row] < 0:
            return None
        ids = (self.taxonomy.ids[at] for at in np.flatnonzero(self.labels[self.place[row]]))
        return today.most_specific([each for each in ids if each in today.column])

    def by_row(self, values: Floats | Bools, missing: float) -> Floats:
        return np.where(self.place >= 0, values[self.place], missing)

    def moved(self, old: Patents, new: Patents) -> "Learned":
        """The same, for the rows of patents that were read again."""
        rows = np.array([old.row_of.get(key, -1) for key in new.keys], dtype=int)
        return replace(self, place=np.where(rows >= 0, self.place[rows], -1))
