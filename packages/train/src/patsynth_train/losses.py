"""Multi-label losses with the study's constants. Each gives one value per row and label."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import torch
from torch import Tensor
from torch.nn.functional import softplus

from patsynth_train.settings import LossName

HIGHEST_POSITIVE_WEIGHT = 100
FOCUS = 2
POSITIVE_FOCUS, NEGATIVE_FOCUS, NEGATIVE_MARGIN = 1, 4, 0.05
OVERLAP = 0.9999
LIFT, STEEPNESS, MIDPOINT = 0.1, 10, 0.3
PRIOR_SHARE, NEGATIVE_SCALE = 0.05, 2


@dataclass(frozen=True)
class Counts:
    """How many training rows have and lack each label."""

    positives: Tensor
    negatives: Tensor

    @classmethod
    def of(cls, targets: Tensor, weights: Tensor) -> "Counts":
        """Rows count by their weight. At least one of each is assumed, to keep ratios finite."""
        return cls((weights @ targets).clamp(min=1), (weights @ (1 - targets)).clamp(min=1))

    @property
    def positive_weights(self) -> Tensor:
        return (self.negatives / self.positives).clamp(1, HIGHEST_POSITIVE_WEIGHT)


Loss = Callable[[Tensor, Tensor, Counts], Tensor]


def _by_target(targets: Tensor, positive: Tensor | float, negative: Tensor | float) -> Tensor:
    return targets * positive + (1 - targets) * negative


def _focused(logits: Tensor, targets: Tensor, focus: int) -> Tensor:
    """-(1 - p)^focus ln p, where p is the probability given to the right answer."""
    wrong = _by_target(targets, -logits, logits)
    return wrong.sigmoid().pow(focus) * softplus(wrong)


def bce(logits: Tensor, targets: Tensor, counts: Counts) -> Tensor:
    return softplus(_by_target(targets, -logits, logits))


def weighted_bce(logits: Tensor, targets: Tensor, counts: Counts) -> Tensor:
    return _by_target(targets, counts.positive_weights, 1) * bce(logits, targets, counts)


def focal(logits: Tensor, targets: Tensor, counts: Counts) -> Tensor:
    alpha = counts.positive_weights / (1 + counts.positive_weights)
    return _by_target(targets, alpha, 1 - alpha) * _focused(logits, targets, FOCUS)


def asymmetric(logits: Tensor, targets: Tensor, counts: Counts) -> Tensor:
    """Ridnik et al., 2021: a negative with a probability under the margin costs nothing."""
    excess = (logits.sigmoid() - NEGATIVE_MARGIN).clamp(min=0)
    negative = -excess.pow(NEGATIVE_FOCUS) * torch.log1p(-excess)
    return _by_target(targets, _focused(logits, targets, POSITIVE_FOCUS), negative)


def class_balanced(logits: Tensor, targets: Tensor, counts: Counts) -> Tensor:
    """Cui et al., 2019: a label weighs the inverse of its effective number of examples."""
    weights = -1 / torch.expm1(counts.positives * math.log(OVERLAP))
    return weights / weights.mean() * bce(logits, targets, counts)


def distribution_balanced(logits: Tensor, targets: Tensor, counts: Counts) -> Tensor:
    """Wu et al., 2020: weights that allow for labels occurring together, and gentler negatives."""
    rarity = 1 / counts.positives
    # A row without labels divides by zero, which the sigmoid turns into the full weight.
    share = rarity / (targets * rarity).sum(dim=1, keepdim=True)
    weights = LIFT + torch.sigmoid(STEEPNESS * (share - MIDPOINT))
    shifted = logits - PRIOR_SHARE * torch.log(counts.negatives / counts.positives)
    scale = _by_target(targets, 1, NEGATIVE_SCALE)
    return weights * _focused(scale * shifted, targets, FOCUS) / scale


LOSSES: dict[LossName, Loss] = {name: globals()[name] for name in get_args(LossName)}
