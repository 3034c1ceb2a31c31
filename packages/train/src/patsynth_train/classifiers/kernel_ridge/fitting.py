"""Fitting every variant of the kernel ridge classifier at once."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_train.classifiers import Task
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.classifiers.kernel_ridge.features import FeatureSpace, fit_vocabulary
from patsynth_train.classifiers.kernel_ridge.name_words import NameWords
from patsynth_train.classifiers.kernel_ridge.solver import Kernel, solve
from patsynth_train.fields import Fields
from patsynth_train.settings import KernelRidgeSettings
from patsynth_train.training_set import TrainingSet, label_names

MOST_NEIGHBOUR_PATENTS = 20_000
# Nested cross-validation comes back to each of its 15 sets of rows once for every weight.
FEW_ROWS, KERNELS_KEPT = 1000, 15


class KernelRidgeLearner:
    def __init__(self, settings: KernelRidgeSettings, task: Task) -> None:
        self._settings, fields, taxonomy = settings, Fields.of(settings), task.taxonomy
        self._kernels: dict[tuple[Document, ...], Kernel] = {}
        names = label_names(taxonomy)
        vocabulary, idf = fit_vocabulary([fields.text(each) for each in (*task.real, *names)])
        patents = task.real[:MOST_NEIGHBOUR_PATENTS]
        self.space = FeatureSpace(
            embed=task.embed,
            fields=fields,
            name_words=NameWords(taxonomy),
            vocabulary=vocabulary,
            idf=idf,
            patents=task.embed([fields.prose(each) for each in patents]),
            neighbours=settings.neighbours,
            neighbour_share=settings.neighbour_share,
        )
        self.space.prepare([*task.expected, *names])
        leaves = [names[taxonomy.column[label]] for label in taxonomy.leaves]
        self._names = self.space.of(leaves).embeddings
        self._name_labels = taxonomy.matrix(leaves).astype(np.float32)
        self._choices = {
            "name_weight": settings.name_weights if settings.label_names else (0.0,),
            "name_word_weight": settings.name_word_weights if settings.label_names else (0.0,),
            "tfidf_weight": settings.tfidf_weights,
            "penalty": settings.penalties,
        }
        combinations = product(*self._choices.values())
        self.variants = [dict(zip(self._choices, each, strict=True)) for each in combinations]

    def fit(
        self, examples: TrainingSet, seed: int, stopping: TrainingSet | None, variant: int | None
    ) -> KernelRidge:
        choices = self._choices
        if variant is not None:
            choices = {name: (value,) for name, value in self.variants[variant].items()}
        documents, targets, weights = self._merged(examples)
        kernel = self._kernel(documents)
        chosen, solved = solve(
            kernel,
            targets,
            weights,
            tfidf_weights=choices["tfidf_weight"],
            penalties=choices["penalty"],
        )
        support = kernel.rows[chosen]
        shares = np.array(choices["tfidf_weight"], dtype=np.float32)[:, None, None, None]
        fitted = KernelRidge(
            space=self.space,
            gamma=self._settings.gamma,
            name_weights=choices["name_weight"],
            support=support.embeddings,
            coefficients=np.concatenate(solved),
            word_weights=np.concatenate(shares * solved),
            word_rows=support.words,
            names=self._names,
            name_labels=self._name_labels,
            name_word_weights=choices["name_word_weight"],
        )
        return fitted if variant is None and len(support) <= FEW_ROWS else fitted.by_word()

    def _kernel(self, documents: Sequence[Document]) -> Kernel:
        if (key := tuple(documents)) not in self._kernels:
            while len(self._kernels) >= (KERNELS_KEPT if len(key) <= FEW_ROWS else 1):
                del self._kernels[next(iter(self._kernels))]
            self._kernels[key] = Kernel(self.space.of(documents), self._settings.gamma)
        return self._kernels[key]

    def _merged(self, examples: TrainingSet) -> tuple[list[Document], Floats, Floats]:
        """Equal texts as one row, which leaves a squared loss unchanged."""
        row_of: dict[str, int] = {}
        texts = map(self.space.fields.text, examples.documents)
        rows = [row_of.setdefault(text, len(row_of)) for text in texts]
        weights = np.bincount(rows, examples.weights)
        targets = np.zeros((len(row_of), examples.labels.shape[1]))
        np.add.at(targets, rows, examples.labels * examples.weights[:, None])
        documents = list(dict(zip(rows, examples.documents, strict=True)).values())
        return (
            documents,
            (targets / weights[:, None]).astype(np.float32),
            weights.astype(np.float32),
        )
