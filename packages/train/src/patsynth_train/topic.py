"""Whether a patent is about the same things as the labelled ones.

Labelled patents show what belongs, but not what else exists. A list of all fields of technology
fills that gap: a patent is off topic when it is far from the labelled ones and nearest to fields
where they are rare. Patents that people gave no label, and unfamiliar codes, count against it too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import NormalDist

import numpy as np

from patsynth_core.arrays import Bools, Floats, softmax
from patsynth_core.documents import Document
from patsynth_core.languages import language_of
from patsynth_train.linear import solve_positive
from patsynth_train.neighbours import nearest
from patsynth_train.outliers import OutlierDetector

NEAREST = 3
FIELD_SHARPNESS = 20
FEWEST_FOR_A_CUT = 10
NO_CUT = -1.0
CONTRAST, CONTRAST_PENALTY = 0.6, 0.01
# What a patent's best code costs it if no relevant patent has its subclass: where one has its
# class, where none has, and where only patents without a label have that subclass.
NEW_SUBCLASS, NEW_CLASS, REFUSED_SUBCLASS = 0.2, 0.4, 0.6
# The weight of how much nearer it is to a patent without a label than to any with one.
NEARER_TO_REFUSED = 3


def technology_fields() -> list[str]:
    return (
        Path(__file__).with_name("technology_fields.txt").read_text(encoding="utf-8").splitlines()
    )


def code_penalties(labelled: Sequence[Document]) -> dict[str, float] | None:
    """The penalty for each class and subclass, or None if too few labelled patents have codes."""
    relevant = [patent.codes for patent in labelled if patent.labels and patent.codes]
    if len(relevant) < FEWEST_FOR_A_CUT:
        return None
    ours = sorted({code[:4] for codes in relevant for code in codes})
    refused = {code[:4]: REFUSED_SUBCLASS for x in labelled if not x.labels for code in x.codes}
    return {code[:3]: NEW_SUBCLASS for code in ours} | refused | dict.fromkeys(ours, 0.0)


@dataclass(frozen=True)
class Topic:
    """The test of whether a patent is off topic.

    `known` are the embeddings of the labelled patents or their centres, then of the label names.
    `refused` marks those that people gave no label. `contrast` weighs a ridge that sets the others
    against those and the `fields`. The cut and the `outliers` were measured on patents in
    `language`. One in another language is less close for that alone, so it is never marked.
    """

    known: Floats
    fields: Floats
    cut: float = NO_CUT
    refused: Bools | None = None
    outliers: OutlierDetector | None = None
    contrast: float = CONTRAST
    code_penalties: Mapping[str, float] | None = None
    language: str | None = None

    @cached_property
    def _ours(self) -> Floats:
        return self.known if self.refused is None else self.known[~self.refused]

    @cached_property
    def _refused(self) -> Floats:
        return self.known[:0] if self.refused is None else self.known[self.refused]

    def _field_shares(self, embeddings: Floats) -> Floats:
        return softmax(FIELD_SHARPNESS * embeddings @ self.fields.T)

    @cached_property
    def _relevance(self) -> Floats:
        """For each field, the chance that a patent in it is ours, against an even spread."""
        ours = self._field_shares(self._ours).mean(axis=0)
        return np.asarray(ours / (ours + 1 / len(self.fields)))

    @cached_property
    def _direction(self) -> Floats:
        """The ridge's direction from the fields and the refused patents toward ours."""
        against = np.append((1 - self._relevance) ** 2, np.ones(len(self._refused)))
        signed = np.append(np.full(len(self._ours), 1 / len(self._ours)), -against / against.sum())
        signed = signed.astype(np.float32) / 2
        rows = np.vstack([self._ours, self.fields, self._refused])
        rows = rows - np.abs(signed) @ rows
        system = (rows.T * np.abs(signed)) @ rows
        system[np.diag_indices_from(system)] += CONTRAST_PENALTY
        return solve_positive(system, signed @ rows)

    def closeness(self, embeddings: Floats, patents: Sequence[Document] = ()) -> Floats:
        """How near each embedding is to the labelled patents. With `patents`, codes count too."""
        cosines = nearest(embeddings, self._ours, NEAREST)[1]
        closeness = cosines.mean(axis=1) + self._field_shares(embeddings) @ self._relevance
        if self.contrast:
            closeness += self.contrast * (1 + embeddings @ self._direction)
        if self.contrast and len(self._refused):
            to_refused = nearest(embeddings, self._refused, 1)[1][:, 0]
            closeness -= NEARER_TO_REFUSED * np.maximum(0, to_refused - cosines.max(axis=1))
        if (penalties := self.code_penalties) and patents:
            closeness -= [_code_penalty(patent, penalties) for patent in patents]
        return np.asarray(closeness)

    def is_off(self, embeddings: Floats, patents: Sequence[Document]) -> Bools:
        is_off = np.zeros(len(embeddings), dtype=bool)
        if self.cut != NO_CUT:
            is_off |= self.closeness(embeddings, patents) < self.cut
        if self.outliers:
            is_off |= self.outliers.marks(embeddings)
        for row in np.flatnonzero(is_off).tolist() if self.language else ():
            is_off[row] = language_of(patents[row].text) == self.language
        return is_off

    def with_cut(self, held_out_closeness: Sequence[Floats], share: float) -> "Topic":
        """Cut where `share` of the held-out patents with a label fall below, or lower.

        Labelled patents that are all alike would put the cut among near relatives, so it stays
        below the point halfway from them to the fields at large.
        """
        ours = np.concatenate([[], *held_out_closeness])
        if not share or len(ours) < FEWEST_FOR_A_CUT:
            return self
        cuts = [np.quantile(ours, share, method="weibull")]
        cuts.append((np.median(ours) + np.median(self.closeness(self.fields))) / 2)
        if len(ours) * share < 1:  # Too few to show that quantile.
            cuts.append(NormalDist(ours.mean(), ours.std(ddof=1) or 1e-6).inv_cdf(share))
        return replace(self, cut=float(min(cuts)))


def _code_penalty(patent: Document, penalties: Mapping[str, float]) -> float:
    found = (penalties.get(code[:4], penalties.get(code[:3], NEW_CLASS)) for code in patent.codes)
    return min(found, default=0.0)
