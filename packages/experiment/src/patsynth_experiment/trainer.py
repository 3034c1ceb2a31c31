"""Fitting a classifier in every round of a split."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.code import code_digest
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed, Embedded, embedder_identity
from patsynth_core.errors import TrainingError
from patsynth_core.memo import content_key
from patsynth_core.rounds import VALIDATION, HeldOut, Round
from patsynth_core.settings import Metric
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.runs import Available, Source, Timing
from patsynth_experiment.selection import Result, RoundResult, select
from patsynth_experiment.sources import NAMES_ALONE, UNWEIGHTED
from patsynth_train.calibration import chances, fit_similar_curves
from patsynth_train.classifiers import KINDS, Classifier, Learner, Task, classifier_kind
from patsynth_train.fields import Fields, check_codes_are_no_answers
from patsynth_train.model import Model
from patsynth_train.ranking import average_precision
from patsynth_train.review import doubt
from patsynth_train.self_training import with_pseudo_labels
from patsynth_train.settings import ClassifierSettings
from patsynth_train.thresholds import Decision, blind_micro_f1, f1
from patsynth_train.topic import Topic, technology_fields
from patsynth_train.training_set import TrainingSet, label_names
from patsynth_train.unasked import filled_in

# The memo key leaves out what cannot change a result, and what the blocks already say.
SETTINGS_NOT_IN_KEY = {"device", "tokens_at_once", "controls", "synthetic_weights"}
FILES_NOT_IN_KEY = {"distilling", "model.py", "saving.py", "settings.py"}
MODULES_IN_KEY = (__name__, Result.__module__, Round.__module__, Taxonomy.__module__)


@dataclass(frozen=True)
class Block:
    """What one source gives to each fit, as positions among a trainer's rows."""

    rows: Mapping[HeldOut, Integers]
    weights: tuple[float, ...] = UNWEIGHTED
    timing: Timing = "mixed"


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

    @cached_property
    def names(self) -> list[Document]:
        return label_names(self.taxonomy) if self.settings.label_names else []

    @cached_property
    def _rows(self) -> list[Document]:
        return [*self.real, *self.names, *self.added]

    @cached_property
    def _position(self) -> dict[Document, int]:
        return {document: row for row, document in enumerate(self._rows)}

    @cached_property
    def learner(self) -> Learner:
        if self.settings.use_codes:
            check_codes_are_no_answers(self.real, self.taxonomy)
        pool = self.pool if self.settings.self_training else []
        task = Task(
            taxonomy=self.taxonomy,
            metric=self.metric,
            real=[replace(each, labels=()) for each in (*self.real, *self.pool)],
            expected=[
                replace(each, labels=()) for each in (*self.split.documents, *self._rows, *pool)
            ],
            embed=self.embed,
        )
        return classifier_kind(self.settings.kind).learner(self.settings, task)

    @property
    def texts(self) -> list[str]:
        """All that training embeds."""
        everything = [*self.split.documents, *self.real, *self.names]
        texts = [*technology_fields(), *(each.text for each in everything)]
        if classifier_kind(self.settings.kind).READS_EMBEDDINGS:
            everything += [*label_names(self.taxonomy), *self.pool, *self.added]
            texts += map(Fields.of(self.settings).prose, everything)
        if any(each.unasked for each in self.real):
            texts += (each.text for each in self.added)
        return texts

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for a worker takes its embeddings along, since the memo may be on another disk."""
        copy = replace(self, embed=Embedded(self.texts, self.embed))
        return partial(Trainer, **vars(copy)), ()

    def blocks(
        self, sources: Sequence[tuple[Source, Sequence[Document]]] = (), seed: int = 0
    ) -> list[Block]:
        """The real patents with the label names, then a block for each source with its rows."""
        fits = dict.fromkeys(fit for each in self.split.rounds for fit in each.fits)
        real = {held_out: self._allowed(self.real, held_out) for held_out in fits}
        if not all(real.values()):
            raise TrainingError("A fold has no patent to train on: raise the ratio or label more.")
        with_real = not any(source.replaces_real for source, _ in sources)
        names = [] if any(source is NAMES_ALONE for source, _ in sources) else self.names
        blocks = [Block({fit: self._placed(real[fit] * with_real + names) for fit in fits})]
        for source, rows in sources:
            given = partial(Available, share=source.share, seed=seed, taxonomy=self.taxonomy)
            picked = {
                fit: self._placed(source.pick(given(real=real[fit], rows=self._allowed(rows, fit))))
                for fit in fits
            }
            weights = source.weights or self.settings.synthetic_weights
            blocks.append(Block(picked, weights, source.timing))
        return blocks

    def _allowed(self, documents: Sequence[Document], held_out: HeldOut) -> list[Document]:
        return [each for each in documents if self.split.may_train_on(each, held_out)]

    def _placed(self, documents: Sequence[Document]) -> Integers:
        return np.array([self._position[each] for each in documents], dtype=np.int32)

    def key(self, blocks: Sequence[Block], seed: int) -> str:
        """A digest of all that can change what `run` returns, and of nothing else."""
        rows = [
            hashlib.sha256(self._row_digests[each].tobytes()).hexdigest()
            for block in blocks
            for each in block.rows.values()
        ]
        uses_seed = classifier_kind(self.settings.kind).DEPENDS_ON_SEED
        how = [(block.weights, block.timing) for block in blocks]
        return content_key(self._digest, rows, how, seed if uses_seed else None)

    def _digests(self, documents: Sequence[Document]) -> list[str]:
        read = Fields.of(self.settings).text
        return [
            content_key(each.text, read(each), each.labels, each.unasked, each.is_fair)
            for each in documents
        ]

    @cached_property
    def _row_digests(self) -> np.typing.NDArray[np.bytes_]:
        return np.array(self._digests(self._rows), dtype=bytes)

    @cached_property
    def _digest(self) -> str:
        kind, split = self.settings.kind, self.split
        code = [code_digest("patsynth_train", FILES_NOT_IN_KEY | (KINDS.keys() - {kind}))]
        code += map(code_digest, MODULES_IN_KEY)
        settings = self.settings.model_dump(exclude=SETTINGS_NOT_IN_KEY)
        settings["embedder"] = embedder_identity(self.settings.embedder)
        reads_pool = self.settings.self_training or classifier_kind(kind).READS_EMBEDDINGS
        sets = (split.documents, self.real, self.pool if reads_pool else [])
        parts = [split.part_of[each.id] for each in split.documents]
        labels = [astuple(label) for label in self.taxonomy]
        return content_key(code, settings, self.metric, labels, parts, *map(self._digests, sets))

    def run(self, blocks: Sequence[Block], seed: int) -> Result:
        """The best weights and variant of each round, with their predictions."""
        return self.run_keeping_fit(blocks, seed)[0]

    def run_keeping_fit(self, blocks: Sequence[Block], seed: int) -> tuple[Result, Classifier]:
        """Also the last fit with the weights that the last round chose, in all its variants."""
        best: list[Result] = []
        for weights in product(*(block.weights for block in blocks)):
            by_round, fitted = self._outputs(blocks, weights, seed, self.split.rounds, None)
            candidate = Result([self._tuned(*each, weights) for each in by_round])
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
        if measured:
            outputs, classifier = measured.outputs(self.split.validated(last)), measured
        else:
            [(_, outputs, _)], classifier = self._outputs(blocks, weights, seed, [last], variant)
        if last.tuning[-1][0] != last.held_out:
            classifier = self.fit(blocks, weights, seed, last.held_out, variant)
        decision = Decision.tuned(
            outputs[0],
            self._targets[last.held_out, last.tuning],
            self.metric,
            self.settings.thresholds,
        )
        return Model(self.taxonomy, classifier, decision, self._topic(last), self.real, self.embed)

    def examples(
        self, blocks: Sequence[Block], weights: Sequence[float], held_out: HeldOut
    ) -> TrainingSet:
        learned = [n for n, block in enumerate(blocks) if block.timing != "steps_only"]
        sizes = [len(blocks[n].rows[held_out]) for n in learned]
        rows = np.concatenate([blocks[n].rows[held_out] for n in learned])
        if not len(rows):
            raise TrainingError(
                "Every synthetic patent was made from a held-out one: generate more."
            )
        timings = np.repeat([blocks[n].timing for n in learned], sizes)
        late = timings != "before" if "before" in timings else timings != "mixed"
        steps = sum(len(block.rows[held_out]) for block in blocks)
        documents = [self._rows[row] for row in rows]
        is_complete = not any(each.unasked for each in documents)
        return TrainingSet(
            documents,
            self._labels[rows] if is_complete else filled_in(documents, self.taxonomy, self.embed),
            np.repeat([weights[n] for n in learned], sizes),
            epoch_rows=steps if steps > len(rows) else None,
            late=late if late.any() else None,
            interleaved="between" in timings,
        )

    def fit(
        self,
        blocks: Sequence[Block],
        weights: Sequence[float],
        seed: int,
        held_out: HeldOut = frozenset(),
        variant: int | None = None,
    ) -> Classifier:
        examples, validation = self.examples(blocks, weights, held_out), self.split.part(VALIDATION)
        stopping = TrainingSet.of(validation, self.taxonomy) if validation else None
        if self.settings.self_training and self.pool:
            teacher = self.learner.fit(examples, seed, stopping, None)
            examples = with_pseudo_labels(examples, teacher, self.pool, self.taxonomy)
        return self.learner.fit(examples, seed, stopping, variant)

    @cached_property
    def _labels(self) -> Bools:
        return self.taxonomy.matrix(self._rows)

    @cached_property
    def _truth(self) -> dict[object, Bools]:
        split = self.split
        return {each.tuning: self.taxonomy.matrix(split.validated(each)) for each in split.rounds}

    @cached_property
    def _targets(self) -> dict[object, Bools]:
        """What each round's thresholds are tuned on: the truth, and guesses where it is unknown."""
        targets: dict[object, Bools] = {}
        for each in self.split.rounds:
            patents = self.split.validated(each)
            known = list(dict.fromkeys([*patents, *self._allowed(self.real, each.held_out)]))
            guessed = filled_in(known, self.taxonomy, self.embed)
            targets[each.held_out, each.tuning] = guessed[: len(patents)]
        return targets

    def _outputs(
        self,
        blocks: Sequence[Block],
        weights: Sequence[float],
        seed: int,
        rounds: Sequence[Round],
        variant: int | None,
    ) -> tuple[list[tuple[Round, Floats, Floats]], Classifier]:
        """Each round's outputs on validation and test, and the last fit. Rounds share fits."""
        parts_of: dict[HeldOut, set[str]] = {}
        for each in rounds:
            for held_out, part in (*each.tuning, (each.held_out, each.test)):
                if part:
                    parts_of.setdefault(held_out, set()).add(part)
        outputs = {}
        for held_out, parts in parts_of.items():
            classifier = self.fit(blocks, weights, seed, held_out, variant)
            for part in parts:
                outputs[held_out, part] = classifier.outputs(self.split.part(part))
                if not np.isfinite(outputs[held_out, part]).all():
                    raise TrainingError(
                        f"The {self.settings.kind} classifier gave NaN or infinite scores, so no "
                        "model was saved. Check its settings in params.yaml."
                    )
        by_round = []
        for each in rounds:
            validation = np.concatenate([outputs[tuning] for tuning in each.tuning], axis=1)
            test = outputs[each.held_out, each.test] if each.test else validation[:, :0]
            by_round.append((each, validation, test))
        return by_round, classifier

    def _best_variant(self, each: Round, validation: Floats) -> tuple[int, float]:
        """The one with the highest average precision, and that figure. A tie goes to the first."""
        curves = fit_similar_curves(validation, self._targets[each.held_out, each.tuning])
        figures = []
        for outputs, curve in zip(validation, curves, strict=True):
            scores = self.taxonomy.imply_parents(chances(outputs, *curve)) * self._asked[each]
            figures.append(average_precision(scores, self._truth[each.tuning], self.metric))
        return int(np.argmax(figures)), max(figures)

    def _tuned(
        self, each: Round, validation: Floats, test: Floats, weights: Sequence[float]
    ) -> RoundResult:
        truth, (variant, precision) = self._truth[each.tuning], self._best_variant(each, validation)
        decision = Decision.tuned(
            validation[variant],
            self._targets[each.held_out, each.tuning],
            self.metric,
            self.settings.thresholds,
        )
        chosen, tested = (
            decision.labels(one[variant], self.taxonomy) for one in (validation, test)
        )
        chosen &= self._asked[each]
        tested &= self._scored[each]
        return RoundResult(
            validation_f1=np.array([f1(truth, chosen, self.metric)]),
            validation_ap=np.array([precision]),
            validation=chosen[None],
            test=(tested & ~self._off_topic[each][:, None])[None],
            doubts=doubt(decision.scores(test[variant], self.taxonomy))[None],
            weights=np.array([weights]),
            variant=np.array([variant]),
            collapsed=np.array([f1(truth, chosen, "micro_f1") <= blind_micro_f1(truth) < 1]),
        )

    @cached_property
    def _scored(self) -> dict[Round, Bools]:
        split = self.split
        return {each: split.scored(split.part(each.test), self.taxonomy) for each in split.rounds}

    @cached_property
    def _asked(self) -> dict[Round, Bools]:
        return {each: self.taxonomy.asked(self.split.validated(each)) for each in self.split.rounds}

    def _embedded(self, documents: Sequence[Document]) -> Floats:
        return self.embed([document.text for document in documents])

    def _topic(self, each: Round) -> Topic:
        others = self.embed(technology_fields())

        def without(held_out: HeldOut) -> Topic:
            return Topic(self._embedded([*self._allowed(self.real, held_out), *self.names]), others)

        on_topic = [
            without(held_out).closeness(self._embedded(relevant))
            for held_out, part in each.tuning
            if (relevant := [one for one in self.split.part(part) if one.labels])
        ]
        return without(each.held_out).with_cut(on_topic, self.settings.off_topic_share)

    @cached_property
    def _off_topic(self) -> dict[Round, Bools]:
        """Which of each round's test patents are marked off topic."""
        return {
            each: self._topic(each).is_off(self._embedded(self.split.part(each.test)))
            if each.test
            else np.zeros(0, dtype=bool)
            for each in self.split.rounds
        }
