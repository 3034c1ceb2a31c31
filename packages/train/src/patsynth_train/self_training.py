"""Unlabelled patents as examples, with the labels that a first classifier is surest of."""

from collections.abc import Sequence

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers import Classifier
from patsynth_train.thresholds import guessed_labels
from patsynth_train.training_set import TrainingSet

SUREST_SHARE = 0.5
WEIGHT = 0.1


def with_pseudo_labels(
    examples: TrainingSet, teacher: Classifier, pool: Sequence[Document], taxonomy: Taxonomy
) -> TrainingSet:
    """Add the surer half of the pool, each patent with its likeliest leaf label and the parents.

    Ranking needs no threshold, so no validation data shapes what is trained on.
    """
    outputs = teacher.outputs(pool).mean(axis=0)
    sureness = outputs[:, taxonomy.leaf_columns].max(axis=1)
    surest = np.argsort(-sureness, kind="stable")[: round(SUREST_SHARE * len(pool))]
    labels = guessed_labels(outputs, taxonomy)[surest]
    return examples.plus([pool[row] for row in surest], labels, WEIGHT)
