"""Suggestions for a fixed set of patents, learned again in a moment as decisions arrive."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embed
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers import Task, cautious_variant
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.classifiers.kernel_ridge.features import Features
from patsynth_train.classifiers.kernel_ridge.fitting import KernelRidgeLearner
from patsynth_train.settings import KernelRidgeSettings
from patsynth_train.training_set import TrainingSet, label_names
from patsynth_train.unasked import filled_in

# The patents that give the vocabulary and the neighbours.
SAMPLE = 2500
MOST_EXAMPLES = 3000


@dataclass(frozen=True)
class AddedRows:
    """Rows that an LLM wrote or labelled, and the weight of each."""

    rows: Sequence[SyntheticDocument] = ()
    weights: Sequence[float] = ()


class Ranker:
    """The kernel ridge in one variant: the `chosen` one of a saved model, or the most cautious."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        patents: Sequence[Document],
        embed: Embed,
        settings: KernelRidgeSettings | None = None,
        chosen: Mapping[str, object] | None = None,
        added: AddedRows | None = None,
    ) -> None:
        self.taxonomy, self._embed, self._added = taxonomy, embed, added or AddedRows()
        self._names = label_names(taxonomy)
        sample = [replace(x, labels=()) for x in patents[:: -(-len(patents) // SAMPLE) or 1]]
        expected = [*sample, *self._added.rows]
        task = Task(
            taxonomy=taxonomy, metric="micro_f1", real=sample, expected=expected, embed=embed
        )
        self._learner = KernelRidgeLearner(settings or KernelRidgeSettings(), task)
        # An older model's record lacks the newer settings, whose first values change nothing.
        variants = enumerate(self._learner.variants)
        known = (n for n, each in variants if chosen and chosen.items() <= each.items())
        self._variant = next(known, cautious_variant(self._learner))

    def features(self, patents: Sequence[Document]) -> Features:
        return self._learner.space.of(patents)

    def fit(self, labelled: Sequence[Document], held_out: Sequence[Document] = ()) -> KernelRidge:
        """Fit the labelled patents, and the added rows that no `held_out` patent went into."""
        labelled = _at_most(labelled, MOST_EXAMPLES)
        self._learner.space.prepare([*labelled, *held_out])
        labels = filled_in(labelled, self.taxonomy, self._embed)
        examples = TrainingSet(list(labelled), labels, np.ones(len(labelled)))
        examples = examples.plus(self._names, self.taxonomy.matrix(self._names), 1.0)
        hidden, decided = ({each.id for each in some} for some in (held_out, labelled))
        for weight in set(self._added.weights):
            rows = [
                row
                for row, own in zip(self._added.rows, self._added.weights, strict=True)
                if own == weight and row.id not in decided and hidden.isdisjoint(row.source_ids)
            ]
            examples = examples.plus(rows, self.taxonomy.matrix(rows), weight)
        return self._learner.fit_variant(examples, self._variant)

    def held_out(
        self,
        labelled: Sequence[Document],
        folds: Sequence[str],
        keep: Callable[[list[Document]], list[Document]] = list,
    ) -> Floats:
        """Each patent's outputs from a fit on what `keep` leaves of the other folds."""
        outputs = np.zeros((len(labelled), len(self.taxonomy)), dtype=np.float32)
        for fold in set(folds):
            is_out: Bools = np.array(folds) == fold
            out, others = (list(compress(labelled, marks)) for marks in (is_out, ~is_out))
            outputs[is_out] = self.fit(keep(others), out).outputs(out)[0]
        return outputs


def _at_most(labelled: Sequence[Document], count: int) -> Sequence[Document]:
    """The latest `count` patents. Up to half of the places go first to those with a label."""
    if len(labelled) <= count:
        return labelled
    having, lacking = ([x for x in labelled if bool(x.labels) == has] for has in (True, False))
    having = having[-max(count // 2, count - len(lacking)) :]
    return [*having, *lacking[len(lacking) - (count - len(having)) :]]
