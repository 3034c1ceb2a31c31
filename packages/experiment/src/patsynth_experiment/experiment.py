"""What an experiment works with: settings, patents, the memo and the files of earlier stages."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.model_labels import ModelLabelled
from patsynth_experiment.results import Result
from patsynth_experiment.runs import ALL_STRATEGIES, DESCRIBE, LABEL_FIELDS, Source, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_gen.describing import LabelText
from patsynth_gen.engines import MemoisedEngine


@dataclass(frozen=True)
class Prepared:
    """The patents, divided. `real` is the training set at each ratio, and `pool` the unlabelled.

    `former_pool` came as unlabelled patents too, and left the pool when people labelled them or a
    relative. It carries no labels.
    """

    taxonomy: Taxonomy
    split: Split
    real: dict[str, list[Document]]
    pool: list[Document]
    former_pool: Sequence[Document] = ()


class Store(Protocol):
    """A project's files."""

    prompts: Path
    tuned_models: Path
    tuned_embedders: Path

    def prepared(self, *, with_test_labels: bool = False) -> Prepared: ...

    def corpus(self, generator: str) -> list[SyntheticDocument]: ...

    def samples(self, generator: str) -> list[SyntheticDocument]:
        """Every sample of a generator, kept or not."""
        ...

    def label_texts(self, use: str) -> list[LabelText]:
        """The descriptions or the queries that an LLM wrote."""
        ...

    def model_labels(self) -> list[ModelLabelled]:
        """The LLM's labels of pool patents, and those that were supplied."""
        ...

    def answers(self) -> list[ModelLabelled]:
        """The LLM's labels of tested patents."""
        ...

    def metered(self, generator: str, engine: MemoisedEngine) -> AbstractContextManager[None]:
        """Count what earlier stages of this run spent on a generator toward the engine's caps."""
        ...

    def result(self, run: TrainingRun) -> Result | None:
        """That of a run of the grid. None if it had no rows to add."""
        ...

    def embedder(self, name: str, memo: Memo) -> Embedder | None: ...

    def is_tuned(self, embedder: str) -> bool: ...


def rows_for(
    corpus: Sequence[SyntheticDocument], ratio: str, strategy: str | None
) -> list[SyntheticDocument]:
    return [
        row
        for row in corpus
        if row.ratio in (None, ratio) and strategy in (ALL_STRATEGIES, row.strategy)
    ]


class Experiment:
    """`prepared` lacks the test labels, and is all that training sees. `answered` has them."""

    def __init__(self, params: ExperimentSettings, store: Store, memo: Memo) -> None:
        self.params, self.store, self.memo = params, store, memo
        self.prepared, self._corpus = store.prepared(), cache(store.corpus)
        self._rows: dict[object, Sequence[Document]] = {}

    @cached_property
    def answered(self) -> Prepared:
        return self.store.prepared(with_test_labels=True)

    @cached_property
    def truth(self) -> Bools:
        """The labels of the tested patents."""
        taxonomy, split = self.prepared.taxonomy, self.answered.split
        return taxonomy.matrix(split.tested) & split.scored(split.tested, taxonomy)

    @cached_property
    def families(self) -> Integers:
        """The families of the tested patents."""
        return self.prepared.split.families(self.prepared.split.tested)

    @cached_property
    def described(self) -> Taxonomy:
        """The taxonomy with the LLM's descriptions."""
        return self.taxonomy_with([DESCRIBE])

    def taxonomy_with(self, uses: Sequence[str], taxonomy: Taxonomy | None = None) -> Taxonomy:
        """The run's taxonomy, or another, with the descriptions or queries of these uses."""
        taxonomy = taxonomy or self.prepared.taxonomy
        for use in uses:
            texts = {each.label: each.text for each in self.store.label_texts(use)}
            taxonomy = taxonomy.filled(LABEL_FIELDS[use], texts)
        return taxonomy

    def corpus(
        self, generator: str | None, ratio: str, strategy: str | None = ALL_STRATEGIES
    ) -> list[SyntheticDocument]:
        return rows_for(self._corpus(generator), ratio, strategy) if generator else []

    def rows(self, source: Source, run: TrainingRun) -> Sequence[Document]:
        key = (source.rows, *run.place.values())
        if key not in self._rows:
            self._rows[key] = source.rows(self, run) if source.rows else ()
        return self._rows[key]

    def is_empty(self, source: Source, run: TrainingRun) -> bool:
        """Whether a source that brings rows or texts of its own has none."""
        if source.label_texts:
            return self.taxonomy_with([source.label_texts]).labels == self.prepared.taxonomy.labels
        return bool(source.rows) and not self.rows(source, run)
