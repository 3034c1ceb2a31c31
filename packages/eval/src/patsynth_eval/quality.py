"""How much like a real patent each synthetic one looks."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from patsynth_core.arrays import Floats

FOLDS = 5
# Embeddings have unit length, so the usual penalty would press every chance toward a half.
INVERSE_PENALTY = 10


def chance_of_real(real: Floats, synthetic: Floats) -> Floats:
    """Each synthetic row's chance of being real, by a classifier that has not seen that row."""
    is_real = np.arange(len(real) + len(synthetic)) < len(real)
    chances = cross_val_predict(
        LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000),
        np.concatenate([real, synthetic]),
        is_real,
        cv=StratifiedKFold(FOLDS, shuffle=True, random_state=0),
        method="predict_proba",
    )
    return np.asarray(chances[~is_real, 1])
