"""The patents most worth labelling next."""

import heapq
from collections.abc import Iterable
from typing import Protocol, TypeVar

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_train.model import Model, Prediction
from patsynth_train.neighbours import nearest

MOST_CANDIDATES = 5000
ALREADY_LABELLED = 0.99


class HasDocument(Protocol):
    @property
    def document(self) -> Document: ...


Item = TypeVar("Item", bound=HasDocument)


def uncertainty(prediction: Prediction) -> float:
    return float(doubt(np.fromiter(prediction.scores.values(), dtype=float)))


def doubt(scores: Floats) -> Floats:
    """The entropy of each patent's scores, summed over the labels."""
    both = np.stack([scores, 1 - scores])
    return np.asarray(-(both * np.log(np.maximum(both, 1e-30))).sum(axis=(0, -1)))


def hardest(doubts: Floats, share: float) -> Bools:
    """Marks the `share` of the patents that the classifier is least sure of."""
    chosen = np.zeros(len(doubts), dtype=bool)
    chosen[np.argsort(-doubts, kind="stable")[: round(share * len(doubts))]] = True
    return chosen


def pick_for_review(
    predicted: Iterable[tuple[Item, Prediction]], model: Model, count: int
) -> list[tuple[Item, Prediction]]:
    """Best first. Patents that are off topic, labelled already or without text are passed over."""
    eligible = (
        (item, prediction)
        for item, prediction in predicted
        if prediction.scores
        and not (prediction.closest and prediction.closest.similarity >= ALREADY_LABELLED)
        and not prediction.off_topic
    )
    candidates = heapq.nlargest(MOST_CANDIDATES, eligible, key=lambda each: uncertainty(each[1]))
    if not candidates:
        return []
    embeddings = model.embed([item.document.text for item, _ in candidates])
    doubts = np.array([uncertainty(prediction) for _, prediction in candidates])
    return [candidates[row] for row in choose(embeddings, doubts, model.topic.known, count)]


def choose(embeddings: Floats, doubts: Floats, known: Floats, count: int) -> list[int]:
    """Each pick brings the doubtful patents, taken together, closest to a labelled one.

    This is greedy facility location. Picking by doubt alone spends the labels on lookalikes.
    """
    similarity = embeddings @ embeddings.T
    covered = nearest(embeddings, known, 1)[1][:, 0]
    gains = np.maximum(similarity - covered, 0) @ doubts.astype(np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(embeddings))):
        picks.append(int(gains.argmax()))
        closer = np.flatnonzero(similarity[picks[-1]] > covered)
        now = similarity[picks[-1], closer]
        lost = np.clip(similarity[:, closer], covered[closer], now) - covered[closer]
        gains -= lost @ doubts[closer]
        gains[picks[-1]] = -np.inf
        covered[closer] = now
    return picks
