"""Asking an LLM in rounds, and correcting a classifier's probabilities by its answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers, unit_rows
from patsynth_gen.picking import covering_order

ROUNDS, CANDIDATES_PER_PICK = 5, 3
# The most rows that are compared with one another, which bounds the memory.
MOST_ROWS = 3000
SHARPNESS, PENALTY = 2.0, 0.15
# Patents with like probabilities tend to have like errors, so those are this share of likeness.
SHARE_OF_SCORES = 0.4
# F1 is highest at a threshold of half that F1, so better probabilities need a higher one.
RISE_OF_THRESHOLDS = 0.15

# By row: the LLM's yes (1) or no (0) for each label, and NaN for one that it was not asked about.
Said = Mapping[int, Floats]


@dataclass(frozen=True)
class Blend:
    """How much an answer weighs beside the classifier's probability. By default it replaces it."""

    weight: float = 1.0
    threshold: float = 0.5

    def gives(self, said: Bools, scores: Floats) -> Bools:
        return np.asarray(self.weight * said + (1 - self.weight) * scores >= self.threshold)


@dataclass(frozen=True)
class Correction:
    """A kernel ridge, fitted to the gap between answers and probabilities.

    It counts by `trust`, the answers' share of all examples. So a few answers do not outweigh the
    many patents that people labelled by conventions that the LLM does not know.
    """

    centres: Floats
    weights: Floats
    trust: float

    @classmethod
    def fit(cls, embeddings: Floats, scores: Floats, said: Said, labelled: float) -> "Correction":
        """The classifier learned from so many patents that people `labelled`."""
        trust = len(said) / max(1, len(said) + labelled)
        rows = sorted(said)[:: len(said) // (MOST_ROWS + 1) + 1]
        answers = np.array([said[row] for row in rows]).reshape(len(rows), scores.shape[1])
        centres = features(embeddings[rows], scores[rows])
        gaps = np.nan_to_num(answers - scores[rows])
        kernel = _kernel(centres, centres) + PENALTY * np.eye(len(rows), dtype=np.float32)
        return cls(centres, trust * np.linalg.solve(kernel, gaps.astype(np.float32)), trust)

    def apply(self, embeddings: Floats, scores: Floats) -> Floats:
        corrected = scores.astype(np.float32)
        for start in range(0, len(scores), MOST_ROWS):
            block = slice(start, start + MOST_ROWS)
            own = features(embeddings[block], scores[block])
            corrected[block] += _kernel(own, self.centres) @ self.weights
        return corrected.clip(0, 1)

    def labels(self, embeddings: Floats, scores: Floats, thresholds: Floats) -> Bools:
        return self.apply(embeddings, scores) >= thresholds + self.trust * RISE_OF_THRESHOLDS


def features(embeddings: Floats, scores: Floats) -> Floats:
    """Unit vectors that join each patent's embedding and its probabilities."""
    profiles = unit_rows(np.sqrt(scores + 1e-9))
    return np.hstack([(1 - SHARE_OF_SCORES) ** 0.5 * embeddings, SHARE_OF_SCORES**0.5 * profiles])


def _kernel(rows: Floats, centres: Floats) -> Floats:
    return np.asarray(np.exp(SHARPNESS * (rows @ centres.T - 1)))


def doubts_of(scores: Floats) -> Floats:
    """About which share of each patent's labels is expected to be wrong."""
    return np.asarray(np.minimum(scores, 1 - scores).sum(axis=1) / (1 + scores.sum(axis=1)))


def ask_in_rounds(
    embeddings: Floats,
    scores: Floats,
    count: int,
    ask: Callable[[Integers], Said],
    earlier: Said,
    labelled: int,
) -> Said:
    """Ask about `count` more rows, and return their answers with the `earlier` ones.

    Each round takes rows that are doubtful even after correcting by the answers so far, and that
    are unlike each other and those asked before. Its size does not depend on the earlier answers,
    so a round that was killed is picked again, and finds its replies in the memo.
    """
    said, is_asked = dict(earlier), np.isin(np.arange(len(scores)), list(earlier))
    count = min(count, len(scores) - len(earlier))
    size = -(-(count + len(earlier)) // ROUNDS)
    for left in range(count, 0, -size or -1):
        now = Correction.fit(embeddings, scores, said, labelled).apply(embeddings, scores)
        ranked = np.argsort(-doubts_of(now), kind="stable")
        ranked = ranked[~is_asked[ranked]][: CANDIDATES_PER_PICK * min(size, left)]
        # A row's place by doubt and its place by variety count alike.
        places = np.argsort(covering_order(embeddings[ranked], embeddings[is_asked]))
        picks = ranked[
            np.argsort(places + np.arange(len(ranked)), kind="stable")[: min(size, left)]
        ]
        is_asked[picks] = True
        said |= ask(picks)
    return said
