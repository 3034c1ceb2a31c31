"""Which labels a patent gets."""

from dataclasses import dataclass, replace

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.settings import Metric
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.calibration import chances, fit_curves
from patsynth_train.settings import ScreeningSettings

# How far a label's threshold goes from the global one toward its own. Micro F1 gains nothing from
# the first half, and loses next to nothing; macro F1 gains all the way.
OWN_SHARE = {"micro_f1": 0.5, "macro_f1": 1.0}
# Below this a label is given to patents that almost surely lack it.
LOWEST_THRESHOLD = 0.05
# The output of a hit that resembles a few others.
OUTPUT_OF_A_HIT = 0.3


def best_expected_f1(scores: Floats) -> Floats:
    """For each column, the F1 expected from taking the right number of its likeliest rows."""
    ranked = -np.sort(-scores, axis=0)
    hits = ranked.cumsum(axis=0, dtype=np.float64)
    return np.asarray((2 * hits / (np.arange(1, len(hits) + 1)[:, None] + hits[-1])).max(axis=0))


def shrunk_thresholds(scores: Floats, own_share: float) -> Floats:
    """F1 is highest at a probability of half that F1 (Lipton et al., 2014)."""
    shared, own = best_expected_f1(scores.reshape(-1, 1)) / 2, best_expected_f1(scores) / 2
    return np.asarray(np.maximum(shared + own_share * (own - shared), LOWEST_THRESHOLD))


def plain_thresholds(scores: Floats, truth: Bools) -> Floats:
    """For each label, the cut with its best F1 on these patents. 0.5 if none of them has it."""
    order = np.argsort(-scores, axis=0, kind="stable")
    ranked, hits = (np.take_along_axis(each, order, axis=0) for each in (scores, truth))
    f1s = 2 * hits.cumsum(axis=0) / (np.arange(1, len(hits) + 1)[:, None] + hits.sum(axis=0))
    below = np.vstack([ranked[1:], ranked[-1:]]).astype(np.float64)
    f1s[:-1][ranked[:-1] == ranked[1:]] = 0  # No cut parts equal scores.
    best, labels = f1s.argmax(axis=0), np.arange(truth.shape[1])
    return np.where(truth.any(axis=0), (ranked[best, labels] + below[best, labels]) / 2, 0.5)


def recall_threshold(everything: Floats, known: Floats, recall: float) -> float:
    """The highest cut that should keep `recall` of the true labels, by two counts.

    One adds up the probabilities of `everything`. The other looks at the scores of labels that
    are `known` to be true: a new one falls below the k-th lowest of n with a chance of k / (n + 1).
    """
    ranked = np.sort(everything.ravel())
    mass = ranked.cumsum(dtype=np.float64)
    cut = ranked[np.searchsorted(mass, (1 - recall) * mass[-1])]
    lowest = np.sort(known)[max(0, int(round((1 - recall) * (len(known) + 1), 9)) - 1) :][:1]
    return float(np.min([cut, *lowest]))


def guessed_labels(outputs: Floats, taxonomy: Taxonomy) -> Bools:
    """Stand-ins for people's labels: each patent's likeliest childless label, with its parents.

    A lone label goes to the upper of the two groups that part its outputs best (Otsu's method).
    A label with a query goes to every patent with a high output, so some get several.
    """
    if len(leaves := taxonomy.leaf_columns) == 1:
        ranked, sizes = np.sort(outputs[:, leaves[0]]), np.arange(1, len(outputs) + 1)
        apart = (ranked - ranked.mean()).cumsum() ** 2 / np.maximum(1, sizes * (sizes[::-1] - 1))
        return np.tile(outputs[:, leaves] > ranked[apart.argmax()], len(taxonomy))
    labels = outputs > np.where(taxonomy.queried, OUTPUT_OF_A_HIT, np.inf)
    labels[np.arange(len(outputs)), leaves[outputs[:, leaves].argmax(axis=1)]] = True
    return taxonomy.imply_parents(labels)


@dataclass(frozen=True)
class DecisionRule:
    """One entry per label: the curve from output to probability, and the probability it needs.

    `errors` are the `curve_errors`. Only a model that was tuned on people's labels has them.
    """

    slopes: Floats
    intercepts: Floats
    thresholds: Floats
    errors: Floats | None = None

    @classmethod
    def tuned(
        cls, outputs: Floats, truth: Bools, metric: Metric, rule: str = "shrunk"
    ) -> "DecisionRule":
        slopes, intercepts = fit_curves(outputs, truth)
        found = chances(outputs, slopes, intercepts)
        if rule == "plain":
            return cls(slopes, intercepts, plain_thresholds(found, truth))
        return cls(slopes, intercepts, shrunk_thresholds(found, OWN_SHARE[metric]))

    def for_screening(
        self,
        screening: ScreeningSettings,
        taxonomy: Taxonomy,
        everything: Floats,
        fair: tuple[Floats, Bools],
    ) -> "DecisionRule":
        """A copy with the threshold that the recall target needs, on its label or on all.

        `everything` has outputs for the whole export. `fair` has held-out ones, with the truth.
        """
        if screening.recall is None:
            return self
        columns = screening.columns(taxonomy)
        scores, held_out = (self._chances(each)[:, columns] for each in (everything, fair[0]))
        cut = recall_threshold(scores, held_out[fair[1][:, columns]], screening.recall)
        thresholds = self.thresholds.copy()
        thresholds[columns] = cut
        return replace(self, thresholds=thresholds)

    def _chances(self, outputs: Floats) -> Floats:
        return chances(outputs, self.slopes, self.intercepts)

    def scores(self, outputs: Floats, taxonomy: Taxonomy) -> Floats:
        """Probabilities. A parent scores no lower than its children."""
        return taxonomy.imply_parents(self._chances(outputs))

    def labels(self, outputs: Floats, taxonomy: Taxonomy) -> Bools:
        """The labels that reach their thresholds, with their parents."""
        return taxonomy.imply_parents(self._chances(outputs) >= self.thresholds)


def f1(truth: Bools, predicted: Bools, metric: Metric) -> float:
    axis = 0 if metric == "macro_f1" else None
    total = predicted.sum(axis=axis) + truth.sum(axis=axis)
    return float(np.mean(2 * (predicted & truth).sum(axis=axis) / np.maximum(1, total)))


def blind_micro_f1(truth: Bools) -> float:
    """The highest micro F1 that giving every patent the same labels can reach."""
    hits = np.sort(truth.sum(axis=0))[::-1].cumsum()
    return float((2 * hits / (len(truth) * np.arange(1, len(hits) + 1) + hits[-1])).max())
