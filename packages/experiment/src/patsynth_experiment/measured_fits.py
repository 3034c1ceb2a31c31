"""Fine-tuned classifiers kept from the grid, so that the one that was measured can be shipped.

A GPU does not repeat a fit exactly. The files travel with a cell's arrays, since a worker may
share no disk with us, and stay in the memo for as long as validation may choose them.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from patsynth_core.executor import Arrays
from patsynth_core.memo import Memo
from patsynth_core.rounds import VALIDATION
from patsynth_experiment.arms import CONTROL, uses_llm
from patsynth_experiment.results import Result
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.trainer import Trainer
from patsynth_train.classifiers import Classifier, classifier_kind

KIND, FILE = "fit", "file:"
# SQLite takes values of up to a gigabyte.
PART_BYTES = 2**26


def ships_unchanged(trainer: Trainer, ratio: str) -> bool:
    """Whether this is a fine-tuning that would be shipped with no further patents to learn."""
    split = trainer.split
    pools = ratio == "original" and split.pooled(()).part_of != split.part_of
    is_fine_tuned = classifier_kind(trainer.settings.kind).TAKES_STEPS
    return is_fine_tuned and bool(split.part(VALIDATION)) and not pools


def as_arrays(classifier: Classifier) -> Arrays:
    with TemporaryDirectory() as folder:
        classifier.save(Path(folder))
        return {FILE + path.name: np.fromfile(path, np.uint8) for path in Path(folder).iterdir()}


def measured_fit(trainer: Trainer, key: str, memo: Memo) -> Classifier | None:
    """That of the cell with this key, if the memo has all of it."""
    if (sizes := memo.get_arrays(KIND, key)) is None:
        return None
    with TemporaryDirectory() as folder:
        for name, size in sizes.items():
            with (Path(folder) / Path(name).name).open("wb") as file:
                for part in _part_keys(key, name, int(size)):
                    if (value := memo.get(KIND, part)) is None:
                        return None
                    file.write(value)
        kind = classifier_kind(trainer.settings.kind)
        return kind.load(Path(folder), trainer.taxonomy, trainer.embed)


def _part_keys(key: str, name: str, size: int) -> list[str]:
    return [f"{key}/{name}/{start}" for start in range(0, size, PART_BYTES)]


def _rank(cell: Arrays) -> float:
    return Result.of(TrainingRun(), [cell]).rounds[-1].rank


class FitKeeper:
    """Stores the fits that may be shipped, and deletes the others.

    `keys` gets each candidate's cells, seed by seed, while the grid is running.
    """

    def __init__(self, keys: Mapping[TrainingRun, Sequence[str]], seeds: int, memo: Memo) -> None:
        self._keys, self._seeds, self._memo = keys, seeds, memo
        self._scores: dict[str, float] = {}

    def take(self, key: str, arrays: Arrays) -> Arrays:
        """Store the files among a cell's arrays, and return the rest."""
        files = {n.removeprefix(FILE): each for n, each in arrays.items() if n.startswith(FILE)}
        rest = {name: each for name, each in arrays.items() if not name.startswith(FILE)}
        if files:
            for name, data in files.items():
                for part, start in zip(_part_keys(key, name, len(data)), count(0, PART_BYTES)):
                    self._memo.put(KIND, [(part, data[start : start + PART_BYTES].tobytes())])
            self._memo.put_arrays(KIND, key, {n: np.array(len(each)) for n, each in files.items()})
            self._scores[key] = _rank(rest)
            self._drop_beaten()
        return rest

    def _score(self, key: str) -> float | None:
        if key not in self._scores and (arrays := self._memo.get_arrays("cell", key)):
            self._scores[key] = _rank(arrays)
        return self._scores.get(key)

    def _drop_beaten(self) -> None:
        """Keep unfinished runs, and the best seed of the leading run of each arm."""
        leaders: dict[str, tuple[float, str]] = {}
        wanted: set[str] = set()
        for run, keys in self._keys.items():
            scores = [score for key in keys if (score := self._score(key)) is not None]
            arm = run.name if uses_llm(run.name) else CONTROL
            if len(scores) < self._seeds:
                wanted.update(keys)
            elif arm not in leaders or np.mean(scores) > leaders[arm][0]:
                leaders[arm] = float(np.mean(scores)), keys[int(np.argmax(scores))]
        for key in self._scores.keys() - wanted - {key for _, key in leaders.values()}:
            sizes = self._memo.get_arrays(KIND, key) or {}
            parts = [part for n, size in sizes.items() for part in _part_keys(key, n, int(size))]
            if sizes:
                self._memo.delete(KIND, [key, *parts])
