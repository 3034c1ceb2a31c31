"""The rows that a training run may learn from, and which of them each fit gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.errors import TrainingError
from patsynth_core.rounds import HeldOut
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.model_labels import is_model_labelled
from patsynth_experiment.runs import Available, Source, Timing
from patsynth_experiment.sources import NAMES_ALONE, UNWEIGHTED
from patsynth_train.training_set import TrainingSet
from patsynth_train.unasked import filled_in


@dataclass(frozen=True)
class Block:
    """What one source gives to each fit, as positions among the rows."""

    rows: Mapping[HeldOut, Integers]
    weights: tuple[float, ...] = UNWEIGHTED
    timing: Timing = "mixed"

    def without(self, rows: Integers, held_out: HeldOut) -> "Block":
        own = self.rows[held_out]
        return replace(self, rows={held_out: own[~np.isin(own, rows)]})


@dataclass(frozen=True, kw_only=True)
class Rows:
    """Real patents, label names and added rows in one list, which blocks point into."""

    real: Sequence[Document]
    names: list[Document]
    added: Sequence[Document]
    has_pool: bool
    synthetic_weights: tuple[float, ...]
    taxonomy: Taxonomy
    split: Split
    embed: Embed
    row_budget: int | None = None

    @cached_property
    def documents(self) -> list[Document]:
        return [*self.real, *self.names, *self.added]

    @cached_property
    def _position(self) -> dict[Document, int]:
        return {document: row for row, document in enumerate(self.documents)}

    @cached_property
    def labels(self) -> Bools:
        return self.taxonomy.matrix(self.documents)

    @cached_property
    def _real_by_fit(self) -> dict[HeldOut, list[Document]]:
        fits = dict.fromkeys(fit for each in self.split.rounds for fit in each.fits)
        return {fit: self.allowed(self.real, fit) for fit in fits}

    @cached_property
    def _real_positions(self) -> dict[HeldOut, Integers]:
        return {fit: self._placed(real) for fit, real in self._real_by_fit.items()}

    def blocks(
        self, sources: Sequence[tuple[Source, Sequence[Document]]] = (), seed: int = 0
    ) -> list[Block]:
        """The real patents with the label names, then a block for each source with its rows."""
        real = self._real_by_fit
        if not all(real.values()) and not (self.has_pool and self.names):
            raise TrainingError("A fold has no patent to train on: raise the ratio or label more.")
        with_real = not any(source.replaces_real for source, _ in sources)
        names = [] if any(source is NAMES_ALONE for source, _ in sources) else self.names
        named = self._placed(names)
        own = {fit: np.append(rows, named) for fit, rows in self._real_positions.items()}
        blocks = [Block(own if with_real else dict.fromkeys(real, named))]
        for source, rows in sources:
            given = partial(Available, share=source.share, seed=seed, taxonomy=self.taxonomy)
            picked = {
                fit: self._placed(source.pick(given(real=real[fit], rows=self.allowed(rows, fit))))
                for fit in real
            }
            weights = source.weights or self.synthetic_weights
            blocks.append(Block(picked, weights, source.timing))
        return blocks

    def allowed(self, documents: Sequence[Document], held_out: HeldOut) -> list[Document]:
        return [each for each in documents if self.split.may_train_on(each, held_out)]

    def _placed(self, documents: Sequence[Document]) -> Integers:
        return np.array([self._position[each] for each in documents], dtype=np.int32)

    def examples(
        self, blocks: Sequence[Block], weights: Sequence[float], held_out: HeldOut
    ) -> TrainingSet:
        learned = [n for n, block in enumerate(blocks) if block.timing != "steps_only"]
        sizes = [len(blocks[n].rows[held_out]) for n in learned]
        rows = np.concatenate([blocks[n].rows[held_out] for n in learned])
        if not len(rows):
            raise TrainingError(
                "Every synthetic patent was made from a held-out one: generate more."
            )
        timings = np.repeat([blocks[n].timing for n in learned], sizes)
        late = timings != "before" if "before" in timings else timings != "mixed"
        adds_rows = any(len(block.rows[held_out]) for block in blocks[1:])
        budget = self.row_budget if adds_rows else None
        epoch_rows = budget or sum(len(block.rows[held_out]) for block in blocks)
        documents = [self.documents[row] for row in rows]
        is_complete = not any(each.unasked for each in documents)
        return TrainingSet(
            documents,
            self.labels[rows] if is_complete else filled_in(documents, self.taxonomy, self.embed),
            np.repeat([weights[n] for n in learned], sizes),
            epoch_rows=epoch_rows if budget or epoch_rows > len(rows) else None,
            late=late if late.any() else None,
            interleaved="between" in timings,
        )

    def model_labelled(self, blocks: Sequence[Block], held_out: HeldOut) -> Integers:
        rows = np.concatenate([block.rows[held_out] for block in blocks])
        return np.asarray(rows[[is_model_labelled(self.documents[row]) for row in rows]])
