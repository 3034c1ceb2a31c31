"""How a model sorted the patents that it was measured on, to tell when a file is unlike them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt

from patsynth_core.arrays import Bools
from patsynth_core.taxonomy import Taxonomy

SMALLEST_SHIFT, STANDARD_ERRORS = 0.1, 3.5


@dataclass(frozen=True)
class Shift:
    """A label's share of a file, and of the measured patents. None stands for no label at all."""

    label: str | None
    found: float
    expected: float


@dataclass(frozen=True)
class Reference:
    """How many of the sorted `patents` were given each label, and how many none."""

    patents: int
    given: Mapping[str, int]
    none: int

    @classmethod
    def of(cls, predicted: Bools, taxonomy: Taxonomy) -> "Reference":
        given = dict(zip(taxonomy.ids, predicted.sum(axis=0).tolist(), strict=True))
        return cls(len(predicted), given, int((~predicted.any(axis=1)).sum()))

    def shift(self, other: "Reference") -> Shift | None:
        """The largest difference of a share that is both large and beyond chance, if any."""
        if not (self.patents and other.patents):
            return None
        counts = [(None, other.none, self.none)]
        pairs = [*counts, *((x, other.given.get(x, 0), count) for x, count in self.given.items())]
        shifts = []
        for label, found, expected in pairs:
            shift = Shift(label, found / other.patents, expected / self.patents)
            share = (found + expected) / (other.patents + self.patents)
            error = sqrt(share * (1 - share) * (1 / other.patents + 1 / self.patents))
            if abs(shift.found - shift.expected) > max(SMALLEST_SHIFT, STANDARD_ERRORS * error):
                shifts.append(shift)
        return max(shifts, key=lambda each: abs(each.found - each.expected), default=None)
