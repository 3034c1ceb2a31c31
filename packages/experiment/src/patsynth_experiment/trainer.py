"""Fitting a classifier in every round of a split."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress, product
from typing import Any

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed, Embedded
from patsynth_core.errors import TrainingError
from patsynth_core.rounds import VALIDATION, HeldOut, Round
from patsynth_core.settings import Metric
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.off_topic import OffTopicFilter
from patsynth_experiment.results import Result
from patsynth_experiment.rows import Block, Rows
from patsynth_experiment.run_key import RunKey
from patsynth_experiment.selection import can_judge, select
from patsynth_experiment.tuning import Outputs, Tuner
from patsynth_train.calibration import curve_errors
from patsynth_train.classifiers import (
    Classifier,
    Learner,
    Task,
    cautious_variant,
    classifier_kind,
)
from patsynth_train.fields import Fields, codes_are_answers
from patsynth_train.model import Model
from patsynth_train.out_of_fold import OutOfFoldScores
from patsynth_train.reference import Reference
from patsynth_train.self_training import with_pseudo_labels
from patsynth_train.settings import ClassifierSettings, ScreeningSettings
from patsynth_train.topic import technology_fields
from patsynth_train.training_set import TrainingSet, label_names
from patsynth_train.unasked import filled_in

POOL = "pool"
FEWEST_STAND_INS, QUARTERS = 20, 4


@dataclass(frozen=True, kw_only=True)
class Trainer:
    """`real` is the training set at one ratio, and `added` every row that a source may bring."""

    settings: ClassifierSettings
    metric: Metric
    taxonomy: Taxonomy
    split: Split
    real: Sequence[Document]
    pool: Sequence[Document]
    added: Sequence[Document]
    embed: Embed
    screening: ScreeningSettings = field(default_factory=ScreeningSettings)

    @cached_property
    def names(self) -> list[Document]:
        return label_names(self.taxonomy) if self.settings.label_names else []

    @cached_property
    def rows(self) -> Rows:
        return Rows(
            real=self.real,
            names=self.names,
            added=self.added,
            has_pool=bool(self.pool),
            synthetic_weights=self.settings.synthetic_weights,
            taxonomy=self.taxonomy,
            split=self.split,
            embed=self.embed,
            row_budget=getattr(self.settings, "row_budget", None),
        )

    @cached_property
    def key(self) -> RunKey:
        reads_pool = (
            self._learns_from_pool
            or classifier_kind(self.settings.kind).READS_EMBEDDINGS
            or self._filter.reads_pool
        )
        pool = self.pool if reads_pool else []
        return RunKey(self.settings, self.screening, self.metric, self.rows, pool)

    @cached_property
    def _uses_codes(self) -> bool:
        return self.settings.use_codes and not codes_are_answers(self.real, self.taxonomy)

    @cached_property
    def learner(self) -> Learner:
        pool = self.pool if self._learns_from_pool else []
        task = Task(
            taxonomy=self.taxonomy,
            metric=self.metric,
            real=[replace(each, labels=()) for each in (*self.real, *self.pool)],
            expected=[
                replace(each, labels=())
                for each in (*self.split.documents, *self.rows.documents, *pool)
            ],
            embed=self.embed,
        )
        settings = self.settings.model_copy(update={"use_codes": self._uses_codes})
        return classifier_kind(settings.kind).learner(settings, task)

    @property
    def texts(self) -> list[str]:
        """All that training embeds."""
        everything = [*self.split.documents, *self.real, *self.names, *self.pool]
        texts = [*technology_fields(), *(each.text for each in everything)]
        if classifier_kind(self.settings.kind).READS_EMBEDDINGS:
            everything += [*label_names(self.taxonomy), *self.added]
            texts += map(Fields.of(self.settings).prose, everything)
        if any(each.unasked for each in self.real):
            texts += (each.text for each in self.added)
        return texts

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for a worker takes its embeddings along, since the memo may be on another disk."""
        copy = replace(self, embed=Embedded(self.texts, self.embed))
        return partial(Trainer, **vars(copy)), ()

    def run(self, blocks: Sequence[Block], seed: int) -> Result:
        """The best weights and variant of each round, with their predictions."""
        return self.run_keeping_fit(blocks, seed)[0]

    def run_keeping_fit(self, blocks: Sequence[Block], seed: int) -> tuple[Result, Classifier]:
        """Also the last fit with the weights that the last round chose, in all its variants."""
        best: list[Result] = []
        for weights in product(*(block.weights for block in blocks)):
            by_round, fitted = self._outputs(blocks, weights, seed, self.split.rounds, None)
            cautious, off_topic = cautious_variant(self.learner), self._filter.off_topic
            candidate = Result(
                [
                    self._tuners[each].result(outputs, weights, cautious, off_topic[each])
                    for each, outputs in zip(self.split.rounds, by_round, strict=True)
                ]
            )
            best = [select([*best, candidate])]
            if tuple(best[0].rounds[-1].weights[0]) == weights:
                kept = fitted
        return best[0], kept

    def model(
        self,
        blocks: Sequence[Block],
        seed: int,
        weights: Sequence[float],
        variant: int,
        measured: Classifier | None = None,
    ) -> Model:
        """The last round's classifier, with thresholds from patents that their fits did not see.

        `measured` is that classifier, where it was kept.
        """
        last = replace(self.split.rounds[-1], test=None)
        [outputs], classifier = self._outputs(blocks, weights, seed, [last], variant, measured)
        if last.tuning and last.tuning[-1][0] != last.held_out and not self._needs_pool(last):
            classifier = self.fit(blocks, weights, seed, last.held_out, variant)
        tuner, topic, reference = self._tuner(last), self._filter.topic(last), None
        decision = tuner.decision(outputs, 0)
        if tuner.targets.any():
            errors = curve_errors(outputs.validation[0], decision.slopes, decision.intercepts)
            decision = replace(decision, errors=errors)
        if fair := list(compress(tuner.patents, tuner.is_fair)):
            given = decision.labels(outputs.validation[0][tuner.is_fair], self.taxonomy)
            is_off = topic.is_off(self.embed([each.text for each in fair]), fair)
            reference = Reference.of(given & ~is_off[:, None], self.taxonomy)
        parts = self.taxonomy, classifier, decision, topic, self.real, self.embed
        return Model(*parts, self.screening, reference)

    def fit(
        self,
        blocks: Sequence[Block],
        weights: Sequence[float],
        seed: int,
        held_out: HeldOut = frozenset(),
        variant: int | None = None,
    ) -> Classifier:
        examples, validation = (
            self.rows.examples(blocks, weights, held_out),
            self.split.part(VALIDATION),
        )
        stopping = TrainingSet.of(validation, self.taxonomy) if validation else None
        if self.settings.self_training and self.pool:
            teacher = self.learner.fit(examples, seed, stopping, None)
            examples = with_pseudo_labels(examples, teacher, self.pool, self.taxonomy)
        return self.learner.fit(examples, seed, stopping, variant)

    @cached_property
    def _filter(self) -> OffTopicFilter:
        """A recall target cannot spare the relevant patents that a filter would turn away."""
        share = 0 if self.screening.recall else self.settings.off_topic_share
        sets = {"real": self.real, "names": self.names, "pool": self.pool}
        return OffTopicFilter(
            split=self.split, share=share, use_codes=self._uses_codes, embed=self.embed, **sets
        )

    @cached_property
    def _tuners(self) -> dict[Round, Tuner]:
        return {each: self._tuner(each) for each in self.split.rounds}

    def _tuner(self, each: Round) -> Tuner:
        patents = self.split.validated(each)
        known = list(dict.fromkeys([*patents, *self.rows.allowed(self.real, each.held_out)]))
        return Tuner(
            taxonomy=self.taxonomy,
            metric=self.metric,
            rule=self.settings.thresholds,
            screening=self.screening,
            patents=patents,
            targets=filled_in(known, self.taxonomy, self.embed)[: len(patents)],
            scored=self.split.scored(self.split.part(each.test), self.taxonomy),
            variants=self.learner.variants,
        )

    @property
    def _learns_from_pool(self) -> bool:
        return self.settings.self_training or any(map(self._needs_pool, self.split.rounds))

    def _needs_pool(self, each: Round) -> bool:
        has_label = any(patent.labels for patent in self.split.validated(each))
        return bool(self.pool) and bool(self.screening.recall or not has_label)

    def _outputs(
        self,
        blocks: Sequence[Block],
        weights: Sequence[float],
        seed: int,
        rounds: Sequence[Round],
        variant: int | None,
        fitted: Classifier | None = None,
    ) -> tuple[list[Outputs], Classifier]:
        """Each round's outputs, and the last fit. Rounds share fits, or all use `fitted`."""
        parts_of: dict[HeldOut, set[str]] = {}
        for each in rounds:
            own = [each.test, POOL if self._needs_pool(each) else None]
            for held_out, part in (*each.tuning, *((each.held_out, one) for one in own)):
                if part:
                    parts_of.setdefault(held_out, set()).add(part)
        found = {}
        for held_out, parts in parts_of.items():
            classifier = fitted or self.fit(blocks, weights, seed, held_out, variant)
            for part in parts:
                patents = self.pool if part == POOL else self.split.part(part)
                found[held_out, part] = self._finite(classifier.outputs(patents))
        nothing = next(iter(found.values()))[:, :0]
        return [
            Outputs(
                validation=np.concatenate([nothing, *map(found.__getitem__, each.tuning)], axis=1),
                test=found[each.held_out, each.test] if each.test else nothing,
                pool=found.get((each.held_out, POOL)),
                stand_ins=self._stand_ins(blocks, weights, seed, each.held_out, variant),
            )
            for each in rounds
        ], classifier

    def _finite(self, outputs: Floats) -> Floats:
        if not np.isfinite(outputs).all():
            raise TrainingError(
                f"The {self.settings.kind} classifier gave NaN or infinite scores, so no model was "
                "saved. Check its settings in params.yaml."
            )
        return outputs

    def _stand_ins(
        self,
        blocks: Sequence[Block],
        weights: Sequence[float],
        seed: int,
        held_out: HeldOut,
        variant: int | None,
    ) -> tuple[Floats, Bools] | None:
        """With too few of people's labels, outputs for model-labelled patents, each held out."""
        rows = self.rows.model_labelled(blocks, held_out)
        if len(rows) < FEWEST_STAND_INS or can_judge(self.split):
            return None
        # Each quarter is a further fit, and one is enough for thresholds.
        quarters = 1 if classifier_kind(self.settings.kind).TAKES_STEPS else QUARTERS
        rows, outputs = self._by_quarter(blocks, weights, seed, held_out, variant, quarters)
        return outputs, self.rows.labels[rows]

    def _by_quarter(
        self,
        blocks: Sequence[Block],
        weights: Sequence[float],
        seed: int,
        held_out: HeldOut,
        variant: int | None,
        count: int = QUARTERS,
    ) -> tuple[Integers, Floats]:
        """So many quarters of the model-labelled rows, with outputs from fits without them."""
        rows, outputs = self.rows.model_labelled(blocks, held_out), []
        quarters = [rows[start::QUARTERS] for start in range(count)]
        for quarter in quarters:
            others = [block.without(quarter, held_out) for block in blocks]
            classifier = self.fit(others, weights, seed, held_out, variant)
            outputs.append(
                self._finite(classifier.outputs([self.rows.documents[row] for row in quarter]))
            )
        return np.concatenate(quarters), np.concatenate(outputs, axis=1)

    def out_of_fold(
        self, blocks: Sequence[Block], seed: int, weights: Sequence[float], variant: int
    ) -> OutOfFoldScores | None:
        """The shipped model's outputs for its model-labelled patents, had it not learned them."""
        if len(self.rows.model_labelled(blocks, frozenset())) < FEWEST_STAND_INS:
            return None
        rows, outputs = self._by_quarter(blocks, weights, seed, frozenset(), variant)
        return OutOfFoldScores.of([self.rows.documents[row] for row in rows], outputs[0])
