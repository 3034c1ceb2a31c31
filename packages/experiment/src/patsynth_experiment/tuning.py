"""From a round's raw outputs to its variant, thresholds and predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.settings import Metric
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.results import RoundResult
from patsynth_train.calibration import chances, fit_similar_curves
from patsynth_train.ranking import average_precision
from patsynth_train.settings import ScreeningSettings
from patsynth_train.thresholds import DecisionRule, blind_micro_f1, f1, guessed_labels

# Each of these would double the variants to rank, so they are chosen after the other settings.
CHOSEN_LAST = ("claim_weight", "code_weight")


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """One round's, each by variant, patent and label.

    `pool` is there for a recall target, and where no label can tune. `stand_ins` are held-out
    outputs for model-labelled patents, with those labels, where people's are too few.
    """

    validation: Floats
    test: Floats
    pool: Floats | None = None
    stand_ins: tuple[Floats, Bools] | None = None


@dataclass(frozen=True, kw_only=True)
class Tuner:
    """`patents` make one round's choices. `targets` are their labels, guessed where unknown.

    `scored` says where a test patent's prediction counts. `variants` are the learner's.
    """

    taxonomy: Taxonomy
    metric: Metric
    rule: str
    screening: ScreeningSettings
    patents: Sequence[Document]
    targets: Bools
    scored: Bools
    variants: Sequence[Mapping[str, object]]

    @cached_property
    def _truth(self) -> Bools:
        return self.taxonomy.matrix(self.patents)

    @cached_property
    def _asked(self) -> Bools:
        return self.taxonomy.asked(self.patents)

    @cached_property
    def is_fair(self) -> Bools:
        return np.array([each.is_fair for each in self.patents], dtype=bool)

    def _evidence(self, outputs: Outputs) -> tuple[Floats, Bools]:
        """The outputs that tune, by variant, and what they are tuned on."""
        if not outputs.stand_ins:
            return outputs.validation, self.targets
        more, labels = outputs.stand_ins
        return np.concatenate([outputs.validation, more], axis=1), np.vstack([self.targets, labels])

    def best_variant(self, outputs: Outputs, cautious: int) -> tuple[int, float]:
        """The one with the highest average precision, and that figure. A tie goes to the first.

        The settings in `CHOSEN_LAST` keep their first values while the others are chosen.
        """
        by_variant, targets = self._evidence(outputs)
        if not targets.any():
            return cautious, 0.0
        truth, asked = targets.copy(), np.ones_like(targets)
        truth[: len(self.patents)], asked[: len(self.patents)] = self._truth, self._asked

        def best_of(numbers: list[int]) -> tuple[int, float]:
            curves = fit_similar_curves((by_variant[number] for number in numbers), targets)
            scores = (
                chances(by_variant[n], *curve) for n, curve in zip(numbers, curves, strict=True)
            )
            figures = [
                average_precision(self.taxonomy.imply_parents(each) * asked, truth, self.metric)
                for each in scores
            ]
            return numbers[int(np.argmax(figures))], max(figures)

        best = best_of(self._agreeing(0, CHOSEN_LAST))
        settled = [name for name in self.variants[0] if name not in CHOSEN_LAST]
        others = self._agreeing(best[0], settled)
        return best_of(others) if len(others) > 1 else best

    def _agreeing(self, variant: int, names: Sequence[str]) -> list[int]:
        """The variants that have this one's values for the named settings."""
        values = [[each.get(name) for name in names] for each in self.variants]
        return [number for number, own in enumerate(values) if own == values[variant]]

    def decision(self, outputs: Outputs, variant: int) -> DecisionRule:
        """With no label to tune on, the classifier's own guesses for the pool stand in."""
        variants, targets = self._evidence(outputs)
        held_out, tuned_on = outputs.validation[variant], variants[variant]
        pool = held_out[:0] if outputs.pool is None else outputs.pool[variant]
        if len(pool) and not targets.any():
            tuned_on, targets = pool, guessed_labels(pool, self.taxonomy)
        decision = DecisionRule.tuned(tuned_on, targets, self.metric, self.rule)
        fair = held_out[self.is_fair], self._truth[self.is_fair]
        return decision.for_screening(
            self.screening, self.taxonomy, np.vstack([held_out, pool]), fair
        )

    def result(
        self, outputs: Outputs, weights: Sequence[float], cautious: int, off_topic: Bools
    ) -> RoundResult:
        (variant, precision), truth = self.best_variant(outputs, cautious), self._truth
        decision, test = self.decision(outputs, variant), outputs.test[variant]
        chosen = decision.labels(outputs.validation[variant], self.taxonomy) & self._asked
        tested = decision.labels(test, self.taxonomy) & self.scored & ~off_topic[:, None]
        validated = decision.scores(outputs.validation[variant], self.taxonomy)
        collapsed = truth.any() and f1(truth, chosen, "micro_f1") <= blind_micro_f1(truth) < 1
        return RoundResult(
            validation_f1=np.array([f1(truth, chosen, self.metric)]),
            validation_ap=np.array([precision]),
            validation=chosen[None],
            test=tested[None],
            scores=decision.scores(test, self.taxonomy).astype(np.float16)[None],
            validation_scores=validated.astype(np.float16)[None],
            thresholds=decision.thresholds[None],
            off_topic=off_topic[None],
            weights=np.array([weights]),
            variant=np.array([variant]),
            collapsed=np.array([collapsed and not self.screening.recall], dtype=bool),
        )
