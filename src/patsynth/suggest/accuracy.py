"""How accurate a classifier is, measured on the folds and held-out files of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from patsynth.decisions.training import run_sample
from patsynth.project.params import Params
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.memo import stable_seed
from patsynth_core.rounds import Round
from patsynth_core.splits import Split, split_documents
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.metrics import leaf_f1, score
from patsynth_eval.significance import micro_f1_interval
from patsynth_experiment.by_language import LanguageAccuracy
from patsynth_experiment.report.plain import on_leaves
from patsynth_readers import Inputs
from patsynth_train.ranker import Ranker
from patsynth_train.thresholds import DecisionRule


@dataclass(frozen=True)
class LabelAccuracy:
    tested: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """Micro-averaged scores on `tested` held-out patents, with a 95% interval for the F1.

    `sampled` has the count, F1 and interval of those that were drawn at random. `leaf_f1` is
    the F1 on the labels without children, where some have children.
    """

    tested: int
    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    labels: dict[str, LabelAccuracy] = field(default_factory=dict)
    sampled: tuple[int, float, tuple[float, float]] | None = None
    leaf_f1: float | None = None
    languages: Sequence[LanguageAccuracy] = ()

    @classmethod
    def of(cls, truth: Bools, given: Bools, families: Integers, taxonomy: Taxonomy) -> "Accuracy":
        """Score the labels that were `given`, by seed, patent and label."""
        scores = score(truth, given)
        return cls(
            tested=len(truth),
            precision=scores.micro_precision,
            recall=scores.micro_recall,
            f1=scores.micro_f1,
            interval=micro_f1_interval(truth, given, families),
            leaf_f1=leaf_f1(truth, given, taxonomy),
        )

    def sentence(self) -> str:
        return f"Precision is {self.precision:.0%} and recall {self.recall:.0%}. {self.measured()}"

    def measured(self) -> str:
        text = (
            f"That is a micro F1 of {self.f1:.2f} ({self.interval[0]:.2f} to "
            f"{self.interval[1]:.2f}), measured on {self.tested:,} held-out patents."
        )
        if self.sampled:
            count, f1, (low, high) = self.sampled
            text += f" On the {count:,} drawn at random it is {f1:.2f} ({low:.2f} to {high:.2f})."
        return text + on_leaves(self.leaf_f1)


def run_split(
    inputs: Inputs, params: Params, draw: Callable[[int, str], int] = stable_seed
) -> Split:
    """Divide the labelled patents exactly as a run would now."""
    inputs = run_sample(inputs, params.data, draw)
    held_out = {"validation": inputs.validation, "test": inputs.test}
    return split_documents(inputs.labelled, params.split, pool=inputs.unlabelled, **held_out)


class HeldOutOutputs:
    """The ranker's outputs for each labelled patent, from a fit that saw nothing of its fold."""

    def __init__(self, ranker: Ranker, split: Split, params: Params) -> None:
        self._split, self._taxonomy, self._metric = split, ranker.taxonomy, params.grid.metric
        folds, supplied = split.own_folds(params.split), split.supplied
        self.own = [each for each in split.documents if each.id in folds]
        outputs = [*ranker.held_out(self.own, [folds[each.id] for each in self.own])]
        if supplied:
            outputs += [*ranker.fit(self.own, supplied).outputs(supplied)[0]]
        self._outputs = dict(zip((x.id for x in (*self.own, *supplied)), outputs, strict=True))

    def of(self, patents: Sequence[Document]) -> Floats:
        return np.array([self._outputs[each.id] for each in patents])

    def rule(self, round: Round | None = None) -> DecisionRule:
        """Tune the thresholds on a round's validation patents, by default the last round's."""
        patents = self._split.validated(round or self._split.rounds[-1]) or self.own
        return DecisionRule.tuned(self.of(patents), self._taxonomy.matrix(patents), self._metric)

    def accuracy(self) -> Accuracy | None:
        """The accuracy on the patents that are a fair test, or None if they are too few."""
        split, taxonomy = self._split, self._taxonomy
        if not split.is_measured:
            return None
        rounds = (each for each in split.rounds if each.test)
        parts = [self.rule(x).labels(self.of(split.part(x.test)), taxonomy) for x in rounds]
        fair = np.array([each.is_fair for each in split.tested])
        scored = split.scored(split.tested, taxonomy)
        truth = (taxonomy.matrix(split.tested) & scored)[fair]
        predicted = (np.concatenate(parts) & scored)[np.newaxis, fair]
        return Accuracy.of(truth, predicted, split.families(split.tested)[fair], taxonomy)
