import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from patsynth_train.ranking import average_precision


@given(st.integers(0, 1000), st.sampled_from(["micro", "macro"]))
def test_average_precision_equals_scikit_learns_also_with_ties(seed, average):
    random = np.random.default_rng(seed)
    scores, truth = random.random((20, 4)).round(1), random.random((20, 4)) < 0.3
    truth[0] = True
    expected = average_precision_score(truth, scores, average=average)
    assert average_precision(scores, truth, f"{average}_f1") == pytest.approx(expected)
