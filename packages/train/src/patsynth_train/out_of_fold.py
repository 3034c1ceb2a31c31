"""Held-out outputs for the real patents that a model learned with an LLM's labels.

It is far surer of those than its calibration knows, so counting its usual scores would give
intervals that hold about half of the true counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patsynth_core.arrays import Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.memo import content_key


def _digest(patent: Document) -> int:
    return int(content_key(patent.text)[:15], 16)


@dataclass(frozen=True)
class OutOfFoldScores:
    digests: Integers
    outputs: Floats

    @classmethod
    def of(cls, patents: Sequence[Document], outputs: Floats) -> "OutOfFoldScores":
        return cls(np.array(list(map(_digest, patents))), np.ascontiguousarray(outputs))

    @cached_property
    def _row_of(self) -> dict[int, int]:
        return {digest: row for row, digest in enumerate(self.digests.tolist())}

    def find(self, patent: Document) -> Floats | None:
        row = self._row_of.get(_digest(patent))
        return None if row is None else self.outputs[row]
