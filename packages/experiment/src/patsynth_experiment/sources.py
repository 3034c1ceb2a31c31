"""The sources of the arms that patsynth brings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from patsynth_core.documents import Document
from patsynth_experiment.experiment import Experiment
from patsynth_experiment.model_labels import training_rows
from patsynth_experiment.runs import DESCRIBE, QUERY, Available, Source, TrainingRun
from patsynth_gen.augmenters import augment
from patsynth_train.training_set import label_names

UNWEIGHTED = (1.0,)


def drawn(documents: Sequence[Document], count: int, seed: int) -> list[Document]:
    """`count` of the documents in a random order, and none again before all have come."""
    order = np.random.default_rng(seed).permutation(len(documents))
    return [documents[row] for row in np.resize(order, count).tolist()] if documents else []


def _corpus(experiment: Experiment, run: TrainingRun) -> Sequence[Document]:
    return experiment.corpus(run.generator, run.ratio, run.strategy)


def _model_labelled(experiment: Experiment, run: TrainingRun) -> Sequence[Document]:
    return training_rows(experiment.store.model_labels(), experiment.prepared.split)


def _names(experiment: Experiment, run: TrainingRun) -> Sequence[Document]:
    return label_names(experiment.prepared.taxonomy)


def _reworded(augmenter: str, experiment: Experiment, run: TrainingRun) -> Sequence[Document]:
    real = experiment.prepared.real[run.ratio]
    return augment(augmenter, real, experiment.params.augmenters, experiment.memo)


def _duplicates(available: Available) -> list[Document]:
    return drawn(available.real, len(available.rows), available.seed)


def _rare_labels_repeated(available: Available) -> list[Document]:
    """Repeat the patents of each rarer label until it has as many as the average label."""
    labels = available.taxonomy.matrix(available.real)
    counts = labels.sum(axis=0)
    target, added = int(np.ceil(counts.sum() / max(1, np.count_nonzero(counts)))), []
    for column in np.argsort(counts, kind="stable"):
        if 0 < counts[column] < target:
            copies = np.resize(np.flatnonzero(labels[:, column]), target - counts[column])
            counts = counts + labels[copies].sum(axis=0)
            added += [available.real[row] for row in copies]
    return added


WRITTEN = Source("{corpus}", _corpus, per_corpus=True)
DUPLICATES = replace(WRITTEN, description="duplicates to match {corpus}", pick=_duplicates)
SAME_STEPS = replace(
    WRITTEN, description="as many steps as with {corpus}", weights=UNWEIGHTED, timing="steps_only"
)
MODEL_LABELLED = Source("model-labelled patents", _model_labelled, trusted=True)
DESCRIBED = Source("described labels", weights=UNWEIGHTED, trusted=True, label_texts=DESCRIBE)
QUERIED = Source("an LLM's queries", weights=UNWEIGHTED, trusted=True, label_texts=QUERY)
OVERSAMPLED = Source("rare labels repeated", weights=UNWEIGHTED, pick=_rare_labels_repeated)
NAMES_ALONE = Source("label names alone", _names, weights=UNWEIGHTED, replaces_real=True)
EDA = Source("small random edits", partial(_reworded, "eda"))
BACK_TRANSLATED = Source("back-translations", partial(_reworded, "back_translation"))
