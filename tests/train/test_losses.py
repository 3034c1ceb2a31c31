from math import exp, log
from typing import get_args

import pytest
import torch

from patsynth_train.losses import LOSSES, Counts
from patsynth_train.settings import LossName

# Of ten rows, two have the first label and five the second.
COUNTS = Counts(positives=torch.tensor([2.0, 5.0]), negatives=torch.tensor([8.0, 5.0]))
# Probabilities of 3/4 and 1/2.
LOGITS = torch.tensor([[log(3), 0.0]] * 2)
TARGETS = torch.tensor([[1.0, 0.0], [0.0, 1.0]])
BCE = [log(4 / 3), log(2), log(4), log(2)]


def values(name, logits=LOGITS, targets=TARGETS):
    return LOSSES[name](logits, targets, COUNTS).flatten().tolist()


def bce_times(*factors):
    return pytest.approx([a * b for a, b in zip(factors, BCE, strict=True)], rel=1e-5)


def sigmoid(x):
    return 1 / (1 + exp(-x))


def test_bce():
    assert values("bce") == bce_times(1, 1, 1, 1)


def test_weighted_bce_multiplies_positives_by_negatives_per_positive():
    assert values("weighted_bce") == bce_times(8 / 2, 1, 1, 5 / 5)


def test_focal():
    # Alpha is 4/5 and 1/2, and the wrong answers have 1/4, 1/2, 3/4 and 1/2.
    assert values("focal") == bce_times(4 / 5 / 16, 1 / 2 / 4, 1 / 5 * 9 / 16, 1 / 2 / 4)


def test_asymmetric():
    expected = [log(4 / 3) / 4, -(0.45**4) * log(0.55), -(0.7**4) * log(0.3), log(2) / 2]
    assert values("asymmetric") == pytest.approx(expected, rel=1e-5)
    assert values("asymmetric", torch.full((1, 2), log(0.04 / 0.96)), torch.zeros(1, 2)) == [0, 0]


def test_class_balanced():
    rare, common = (0.0001 / (1 - 0.9999**count) for count in (2, 5))
    mean = (rare + common) / 2
    assert values("class_balanced") == bce_times(*[rare / mean, common / mean] * 2)


def test_distribution_balanced():
    # Logits that the shift by 0.05 ln(8/2) and 0.05 ln(5/5) takes to ln 3 and 0.
    logits = LOGITS + torch.tensor([0.05 * log(4), 0])
    targets = torch.tensor([[1.0, 1.0], [0.0, 1.0]])
    shares = [0.5 / 0.7, 0.2 / 0.7, 0.5 / 0.2, 0.2 / 0.2]
    # The negative's logit is doubled, to a probability of 9/10, and its loss is halved.
    focused = [log(4 / 3) / 16, log(2) / 4, 0.81 * log(10) / 2, log(2) / 4]
    expected = [(0.1 + sigmoid(10 * (r - 0.3))) * f for r, f in zip(shares, focused, strict=True)]
    assert values("distribution_balanced", logits, targets) == pytest.approx(expected, rel=1e-5)


def test_counts_follow_row_weights_and_cap_the_positive_weight():
    counts = Counts.of(torch.tensor([[1.0, 0, 1], [0, 0, 1]]), torch.tensor([4.0, 200]))
    assert counts.positives.tolist() == [4, 1, 204]
    assert counts.positive_weights.tolist() == [50, 100, 1]


@pytest.mark.parametrize("name", get_args(LossName))
def test_extreme_logits_and_rows_without_labels_stay_finite(name):
    logits = torch.tensor([[200.0, -200.0]] * 2, requires_grad=True)
    targets = torch.tensor([[0.0, 0.0], [0.0, 1.0]])
    loss = LOSSES[name](logits, targets, Counts.of(targets, torch.ones(2))).sum()
    loss.backward()
    assert loss.isfinite()
    assert logits.grad.isfinite().all()
