"""Which parts are fitted on, which choose, and which test: for a holdout and for nested folds."""

from collections.abc import Collection
from dataclasses import dataclass

TRAIN, VALIDATION, TEST = "train", "validation", "test"
FOLD = "fold"

HeldOut = frozenset[str]


@dataclass(frozen=True)
class Round:
    """One classifier, fitted without the folds in `held_out`, tuned, then scored on `test`.

    `tuning` pairs each part that makes the choices with the folds left out of the fit that scores
    it. The validation and test parts are left out of every fit.
    """

    held_out: HeldOut
    tuning: tuple[tuple[HeldOut, str], ...]
    test: str | None

    @property
    def fits(self) -> list[HeldOut]:
        """What each of its fits leaves out."""
        return [self.held_out, *(held_out for held_out, _ in self.tuning)]


def plan_rounds(parts: Collection[str]) -> list[Round]:
    """The rounds that estimate accuracy. The last one makes the model that is shipped."""
    folds = sorted(part for part in parts if part.startswith(FOLD))

    def round_without(held_out: HeldOut, test: str | None) -> Round:
        if VALIDATION in parts:
            return Round(held_out, ((held_out, VALIDATION),), test)
        inner = tuple((held_out | {fold}, fold) for fold in folds if fold not in held_out)
        return Round(held_out, inner, test)

    if TEST in parts:
        return [round_without(frozenset(), TEST)]
    outer = [round_without(frozenset({fold}), fold) for fold in folds]
    return [*outer, round_without(frozenset(), None)]
