"""Whether a patent is about the same things as the labelled ones.

Labelled patents show what belongs, but not what else exists. A list of all fields of technology
fills that gap: a patent is off topic when it is far from the labelled ones and nearest to fields
where they are rare.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import NormalDist

import numpy as np

from patsynth_core.arrays import Bools, Floats, softmax
from patsynth_train.neighbours import nearest
from patsynth_train.strangers import Strangers

NEAREST = 3
FIELD_SHARPNESS = 20
FEWEST_FOR_A_CUT = 10


def technology_fields() -> list[str]:
    return (
        Path(__file__).with_name("technology_fields.txt").read_text(encoding="utf-8").splitlines()
    )


@dataclass(frozen=True)
class Topic:
    """Embeddings of the labelled patents or their centres, then the label names; and the fields.

    `refused` marks the known patents that people gave no label.
    """

    known: Floats
    fields: Floats
    cut: float = -1.0
    refused: Bools | None = None
    strangers: Strangers | None = None

    @cached_property
    def _ours(self) -> Floats:
        return self.known if self.refused is None else self.known[~self.refused]

    def _field_shares(self, embeddings: Floats) -> Floats:
        return softmax(FIELD_SHARPNESS * embeddings @ self.fields.T)

    @cached_property
    def _relevance(self) -> Floats:
        """For each field, the chance that a patent in it is ours, against an even spread."""
        ours = self._field_shares(self._ours).mean(axis=0)
        return np.asarray(ours / (ours + 1 / len(self.fields)))

    def closeness(self, embeddings: Floats) -> Floats:
        to_known = nearest(embeddings, self._ours, NEAREST)[1].mean(axis=1)
        return np.asarray(to_known + self._field_shares(embeddings) @ self._relevance)

    def is_off(self, embeddings: Floats) -> Bools:
        is_far = self.closeness(embeddings) < self.cut
        return is_far | self.strangers.marks(embeddings) if self.strangers else is_far

    def with_cut(self, held_out_closeness: Sequence[Floats], share: float) -> "Topic":
        """Cut where `share` of the held-out patents with a label fall below, or lower.

        Labelled patents that are all alike would put the cut among near relatives, so it stays
        below the point halfway from them to the fields at large.
        """
        ours = np.concatenate([[], *held_out_closeness])
        if not share or len(ours) < FEWEST_FOR_A_CUT:
            return self
        cuts = [np.quantile(ours, share)]
        cuts.append((np.median(ours) + np.median(self.closeness(self.fields))) / 2)
        if len(ours) * share < 1:  # Too few to show that quantile.
            cuts.append(NormalDist(ours.mean(), ours.std(ddof=1) or 1e-6).inv_cdf(share))
        return replace(self, cut=float(min(cuts)))
