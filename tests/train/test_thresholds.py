import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import f1_score

import toy
from patsynth_train import calibration
from patsynth_train.calibration import fit_curves
from patsynth_train.thresholds import (
    DecisionRule,
    blind_micro_f1,
    f1,
    plain_thresholds,
    shrunk_thresholds,
)


def simulated(rows, slopes, intercepts, seed=0):
    random = np.random.default_rng(seed)
    outputs = random.normal(size=(rows, len(slopes)))
    return outputs, random.random(outputs.shape) < expit(slopes * outputs + intercepts)


def test_curves_are_recovered_from_many_patents():
    slopes, intercepts = fit_curves(*simulated(30_000, [1, 3], [-2, 0.5]))
    assert [*slopes, *intercepts] == pytest.approx([1, 3, -2, 0.5], abs=0.1)


@pytest.mark.parametrize("slopes", [[2, 2, 1], [200, 200, 200]])
def test_curves_equal_a_general_optimisers(slopes):
    outputs, truth = simulated(60, slopes, [-1, -3, -900])
    outputs = (outputs - outputs.mean()) / outputs.std()

    def loss(values):
        shared, own = values[:2], values[2:].reshape(-1, 2)
        logits = own[:, 0] * outputs + own[:, 1]
        pulls = calibration.PULL * ((own - shared) ** 2).sum()
        pulls += calibration.SHARED_PULL * ((shared - calibration.START) ** 2).sum()
        return (np.logaddexp(0, logits) - truth * logits).sum() + pulls / 2

    expected = minimize(loss, np.zeros(8)).x[2:].reshape(-1, 2).T
    assert np.array(fit_curves(outputs, truth)) == pytest.approx(expected, abs=0.02)


def test_thresholds_by_hand():
    # The first label expects an F1 of 2 * 1.6 / (2 + 1.6) from both rows, the second 0.8 / 1.4 from
    # one, and both together 2 * 2 / (3 + 2) from three cells.
    chances = np.array([[0.8, 0.4], [0.8, 0.0]])
    own, shared = np.array([3.2 / 3.6, 0.8 / 1.4]) / 2, 0.8 / 2
    assert shrunk_thresholds(chances, 1) == pytest.approx(own)
    assert shrunk_thresholds(chances, 0.5) == pytest.approx((own + shared) / 2)


def test_each_metric_does_best_when_it_is_the_aim():
    intercepts = np.linspace(-6, -1, 12)
    tuning, (outputs, truth) = (simulated(5000, [1.5] * 12, intercepts, seed) for seed in (0, 1))
    found = {}
    for aim in ("micro_f1", "macro_f1"):
        decision = DecisionRule.tuned(*tuning, aim)
        labels = expit(decision.slopes * outputs + decision.intercepts) >= decision.thresholds
        found[aim] = [f1_score(truth, labels, average=each) for each in ("micro", "macro")]
        assert [f1(truth, labels, each) for each in ("micro_f1", "macro_f1")] == pytest.approx(
            found[aim]
        )
    assert found["micro_f1"][0] > found["macro_f1"][0]
    assert found["macro_f1"][1] > found["micro_f1"][1]


@given(arrays(float, (6, 4), elements=st.floats(-1e3, 1e3, width=32)), arrays(bool, (6, 4)))
def test_any_outputs_give_probabilities_and_parents_go_with_children(outputs, truth):
    decision = DecisionRule.tuned(outputs, truth, "micro_f1")
    scores, labels = decision.scores(outputs, toy.TAXONOMY), decision.labels(outputs, toy.TAXONOMY)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert (scores[:, 0] >= scores[:, 1:3].max(axis=1)).all()
    assert (labels[:, 0] >= labels[:, 1:3].any(axis=1)).all()


def test_the_blind_score_by_hand():
    # Always giving the first two labels has 5 hits, from 8 predictions and 6 positives.
    truth = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]], dtype=bool)
    assert blind_micro_f1(truth) == pytest.approx(10 / 14)


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1, max_size=12))
def test_a_plain_threshold_has_the_best_f1_of_any_cut(rows):
    chances, truth = (np.array(each)[:, None] for each in zip(*rows, strict=True))
    chances = (chances / 10).astype(np.float32)
    [threshold] = plain_thresholds(chances, truth)
    if truth.any():
        best = max(f1_score(truth, chances >= cut) for cut in chances.ravel())
        assert f1_score(truth, chances >= threshold) == pytest.approx(best)
    else:
        assert threshold == 0.5
