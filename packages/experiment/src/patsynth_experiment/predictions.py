"""An arm's labels for each held-out patent, kept so that two runs can be compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Document
from patsynth_core.files import replacing
from patsynth_core.memo import content_key
from patsynth_core.settings import Metric
from patsynth_eval.significance import Comparison, compare

# The shipped model on the test patents, and on the patents that chose it.
BEST, VALIDATION = "best", "validation"


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """`predicted` is indexed by seed, patent and label. `scored` marks the answers that count."""

    keys: NDArray[np.str_]
    families: Integers
    labels: NDArray[np.str_]
    truth: Bools
    scored: Bools
    predicted: Bools
    metric: Metric

    def shared_with(self, other: Self) -> tuple[Self, Self]:
        """Cut both down to the patents, the labels and the number of seeds that they share."""
        row_of = {key: row for row, keys in enumerate(self.keys.tolist()) for key in keys}
        found = [next((row_of[x] for x in keys if x in row_of), -1) for keys in other.keys.tolist()]
        theirs = np.flatnonzero(np.array(found) >= 0)
        _, ours, columns = np.intersect1d(self.labels, other.labels, return_indices=True)
        seeds = min(len(self.predicted), len(other.predicted))
        rows = np.array(found, dtype=int)[theirs]
        return self._cut(rows, ours, seeds), other._cut(theirs, columns, seeds)

    def of_patents(self, rows: Sequence[int]) -> Self:
        return self._cut(
            np.array(rows, dtype=int), np.arange(len(self.labels)), len(self.predicted)
        )

    def _cut(self, rows: Integers, columns: Integers, seeds: int) -> Self:
        return replace(
            self,
            keys=self.keys[rows],
            families=self.families[rows],
            labels=self.labels[columns],
            truth=self.truth[rows][:, columns],
            scored=self.scored[rows][:, columns],
            predicted=self.predicted[:seeds, rows][..., columns],
        )


def patent_keys(patents: Sequence[Document]) -> NDArray[np.str_]:
    """Digests to find each patent by in another run, the surest first.

    An id alone would not do: it may be a row's number, which another run gives to another patent.
    """
    ways = (((x.id, x.text), (x.text,), (x.id, x.title or x.text, None)) for x in patents)
    return np.array([[content_key(*way) for way in each] for each in ways], "U16").reshape(-1, 3)


def paired_gain(before: Predictions, after: Predictions, metric: Metric) -> Comparison:
    """Compare what `shared_with` returned. Both are scored against the true labels of `after`."""
    scored = before.scored & after.scored
    truth, old, new = (each & scored for each in (after.truth, before.predicted, after.predicted))
    return compare(truth, old, new, after.families, metric)


def save_predictions(path: Path, arms: Mapping[str, Predictions]) -> None:
    """Write every arm to one file. What an arm shares with `BEST` is stored once."""
    arrays: dict[str, Any] = {
        f"{arm}/{name}": value
        for arm, each in arms.items()
        for name, value in vars(each).items()
        if arm == BEST or name == "predicted" or value is not getattr(arms[BEST], name)
    }
    with replacing(path) as draft:
        np.savez_compressed(draft, allow_pickle=False, **arrays)


def load_predictions(path: Path) -> dict[str, Predictions]:
    with np.load(path) as file:
        stored = {key: array if (array := file[key]).ndim else array.item() for key in file}
    names = [each.name for each in fields(Predictions)]
    return {
        arm: Predictions(**{x: stored.get(f"{arm}/{x}", stored[f"{BEST}/{x}"]) for x in names})
        for arm in dict.fromkeys(key.rpartition("/")[0] for key in stored)
    }
