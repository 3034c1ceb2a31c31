import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics

from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_eval.metrics import leaf_f1, score


@given(arrays(bool, st.tuples(st.just(2), st.integers(1, 15), st.integers(2, 5))))
def test_scores_equal_scikit_learns(both):
    truth, predicted = both
    scores = score(truth, predicted[None])
    for average in ("micro", "macro", "weighted"):
        expected = metrics.f1_score(truth, predicted, average=average, zero_division=0)
        assert getattr(scores, f"{average}_f1") == pytest.approx(expected)
    assert scores.subset_accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert scores.hamming_loss == pytest.approx(metrics.hamming_loss(truth, predicted))
    per_label = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    assert np.allclose([scores.precision, scores.recall, scores.f1], per_label[:3])


def test_one_label_and_two_seeds_by_hand():
    # The first seed has 1 hit, 1 prediction and 2 positives: 2/3. The second is perfect.
    truth = np.array([[1], [1], [0]], dtype=bool)
    scores = score(truth, np.array([[[1], [0], [0]], truth], dtype=bool))
    assert [scores.micro_f1, scores.macro_f1] == pytest.approx([5 / 6, 5 / 6])


def test_a_label_with_no_positives_and_no_predictions_scores_zero():
    truth = np.array([[1, 0], [1, 0]], dtype=bool)
    assert score(truth, truth[None]).f1 == [1, 0]


def test_the_leaf_measure_leaves_out_parents():
    nested = Taxonomy([Label("a", "A"), Label("b", "B", "a"), Label("c", "C", "a")])
    truth = np.array([[1, 1, 0], [1, 0, 1]], dtype=bool)
    predicted = np.array([[[1, 1, 0], [1, 1, 0]]], dtype=bool)
    # One of two leaves is right. With the parents it would be three of four.
    assert leaf_f1(truth, predicted, nested) == 0.5
    assert leaf_f1(truth, predicted, Taxonomy(Label(x, x) for x in "abc")) is None
