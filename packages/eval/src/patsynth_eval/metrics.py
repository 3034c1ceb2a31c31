"""Multi-label scores over every label. One with no positives and no predictions has an F1 of 0."""

from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.taxonomy import Taxonomy

MOST_MIX_UPS, FEWEST_MIXED_UP = 5, 3


def f1_from_counts(hits: Floats, predicted_plus_true: Floats) -> Floats:
    return np.asarray(2 * hits / np.where(predicted_plus_true > 0, predicted_plus_true, 1))


def f1_by_seed_and_label(truth: Bools, predicted: Bools) -> Floats:
    return f1_from_counts(
        (predicted & truth).sum(axis=1), predicted.sum(axis=1) + truth.sum(axis=0)
    )


def f1_by_seed(truth: Bools, predicted: Bools) -> Floats:
    """The micro F1 of each seed."""
    hits, total = (predicted & truth).sum(axis=(1, 2)), predicted.sum(axis=(1, 2)) + truth.sum()
    return f1_from_counts(hits, total)


def leaf_f1(truth: Bools, predicted: Bools, taxonomy: Taxonomy) -> float | None:
    """Micro F1 on the labels without children, as a mean over seeds. None if all are such.

    A parent is easier to get right than its children, so it lifts the micro F1 over all labels.
    """
    if len(columns := taxonomy.leaf_columns) == len(taxonomy):
        return None
    return float(f1_by_seed(truth[:, columns], predicted[..., columns]).mean())


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Means over seeds. `precision`, `recall` and `f1` have one entry per label."""

    micro_f1: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    weighted_f1: float
    subset_accuracy: float
    hamming_loss: float
    precision: list[float]
    recall: list[float]
    f1: list[float]


def score(truth: Bools, predicted: Bools) -> Scores:
    """Score the `predicted` labels, which are indexed by seed, document and label."""
    precision, recall, f1 = np.mean([_per_label(truth, each) for each in predicted], axis=0)
    support, hits = truth.sum(axis=0), (predicted & truth).sum(axis=(1, 2))
    return Scores(
        micro_f1=float(f1_by_seed(truth, predicted).mean()),
        macro_f1=float(f1.mean()),
        micro_precision=float((hits / np.maximum(1, predicted.sum(axis=(1, 2)))).mean()),
        micro_recall=float(hits.mean() / max(1, support.sum())),
        weighted_f1=float(f1 @ support / max(1, support.sum())),
        subset_accuracy=float((predicted == truth).all(axis=2).mean()),
        hamming_loss=float((predicted != truth).mean()),
        precision=precision.tolist(),
        recall=recall.tolist(),
        f1=f1.tolist(),
    )


def _per_label(truth: Bools, predicted: Bools) -> Floats:
    hits, given, true = ((predicted & truth).sum(axis=0), predicted.sum(axis=0), truth.sum(axis=0))
    shares = [hits / np.maximum(1, each) for each in (given, true)]
    return np.array([*shares, f1_from_counts(hits, given + true)])


@dataclass(frozen=True)
class MixUp:
    """So many patents that have the label `true` were given `given` in its place."""

    true: str
    given: str
    patents: int


def mix_ups(truth: Bools, predicted: Bools, taxonomy: Taxonomy) -> list[MixUp]:
    """The commonest confusions between labels that have no children."""
    leaves, columns = taxonomy.leaves, taxonomy.leaf_columns
    missed, wrong = ((a & ~b)[:, columns] for a, b in ((truth, predicted), (predicted, truth)))
    counts = missed.T.astype(np.float32) @ wrong.astype(np.float32)
    order = np.argsort(-counts, axis=None, kind="stable")[:MOST_MIX_UPS]
    return [
        MixUp(leaves[true], leaves[given], int(counts[true, given]))
        for true, given in zip(*np.unravel_index(order, counts.shape), strict=True)
        if counts[true, given] >= FEWEST_MIXED_UP
    ]
