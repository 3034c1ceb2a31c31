"""Fitting a classifier in every round of a split."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, partial
from itertools import compress, product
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
from patsynth_core.words import count_all
from patsynth_experiment.gates import Gates
from patsynth_experiment.model_labels import is_model_labelled
from patsynth_experiment.runs import Available, Source, Timing
from patsynth_experiment.selection import Result, can_judge, select
from patsynth_experiment.sources import NAMES_ALONE, UNWEIGHTED
from patsynth_experiment.tuning import Outputs, Tuner
from patsynth_train.calibration import curve_errors
from patsynth_train.classifiers import (
    KINDS,
    Classifier,
    Learner,
    Task,
    cautious_variant,
    classifier_kind,
)
from patsynth_train.fields import Fields, check_codes_are_no_answers
from patsynth_train.model import Model
from patsynth_train.reference import Reference
from patsynth_train.self_training import with_pseudo_labels
from patsynth_train.settings import ClassifierSettings, ScreeningSettings
from patsynth_train.topic import technology_fields
from patsynth_train.training_set import TrainingSet, label_names
from patsynth_train.unasked import filled_in
from patsynth_train.unseen import Unseen

# The memo key leaves out what cannot change a result, and what the blocks already say.
SETTINGS_NOT_IN_KEY = {"device", "tokens_at_once", "controls", "synthetic_weights"}
FILES_NOT_IN_KEY = {
    "distilling",
    "model.py",
    "ranker.py",
    "reference.py",
    "saving.py",
    "settings.py",
    "unseen.py",
}
MODULES_IN_KEY = (
    __name__,
    *(each.__module__ for each in (Result, Round, Taxonomy, Tuner, Gates, count_all)),
)
POOL = "pool"
FEWEST_STAND_INS, QUARTERS = 20, 4


@dataclass(frozen=True)
class Block:
    """What one source gives to each fit, as positions among a trainer's rows."""

    rows: Mapping[HeldOut, Integers]
    weights: tuple[float, ...] = UNWEIGHTED
    timing: Timing = "mixed"

    def without(self, rows: Integers, held_out: HeldOut) -> "Block":
        own = self.rows[held_out]
        return replace(self, rows={held_out: own[~np.isin(own, rows)]})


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
    def _rows(self) -> list[Document]:
        return [*self.real, *self.names, *self.added]

    @cached_property
    def _position(self) -> dict[Document, int]:
        return {document: row for row, document in enumerate(self._rows)}

    @cached_property
    def learner(self) -> Learner:
        if self.settings.use_codes:
            check_codes_are_no_answers(self.real, self.taxonomy)
        pool = self.pool if self._learns_from_pool else []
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

    def blocks(
        self, sources: Sequence[tuple[Source, Sequence[Document]]] = (), seed: int = 0
    ) -> list[Block]:
        """The real patents with the label names, then a block for each source with its rows."""
        fits = dict.fromkeys(fit for each in self.split.rounds for fit in each.fits)
        real = {held_out: self._allowed(self.real, held_out) for held_out in fits}
        if not all(real.values()) and not (self.pool and self.names):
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
        settings["screening"] = self.screening.model_dump() if self.screening.recall else None
        reads_pool = self._learns_from_pool or classifier_kind(kind).READS_EMBEDDINGS
        sets = (
            split.documents,
            self.real,
            self.pool if reads_pool or self._gates.reads_pool else [],
        )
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
            cautious, off_topic = cautious_variant(self.learner), self._gates.off_topic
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
        tuner, topic, reference = self._tuner(last), self._gates.topic(last), None
        decision = tuner.decision(outputs, 0)
        if tuner.targets.any():
            errors = curve_errors(outputs.validation[0], decision.slopes, decision.intercepts)
            decision = replace(decision, errors=errors)
        if fair := [each.text for each in compress(tuner.patents, tuner.is_fair)]:
            given = decision.labels(outputs.validation[0][tuner.is_fair], self.taxonomy)
            reference = Reference.of(
                given & ~topic.is_off(self.embed(fair))[:, None], self.taxonomy
            )
        parts = self.taxonomy, classifier, decision, topic, self.real, self.embed
        return Model(*parts, self.screening, reference)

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
    def _gates(self) -> Gates:
        """A recall target cannot spare the relevant patents that a gate would turn away."""
        share = 0 if self.screening.recall else self.settings.off_topic_share
        sets = {"real": self.real, "names": self.names, "pool": self.pool}
        return Gates(split=self.split, share=share, embed=self.embed, **sets)

    @cached_property
    def _tuners(self) -> dict[Round, Tuner]:
        return {each: self._tuner(each) for each in self.split.rounds}

    def _tuner(self, each: Round) -> Tuner:
        patents = self.split.validated(each)
        known = list(dict.fromkeys([*patents, *self._allowed(self.real, each.held_out)]))
        return Tuner(
            taxonomy=self.taxonomy,
            metric=self.metric,
            rule=self.settings.thresholds,
            screening=self.screening,
            patents=patents,
            targets=filled_in(known, self.taxonomy, self.embed)[: len(patents)],
            scored=self.split.scored(self.split.part(each.test), self.taxonomy),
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
        rows = self._model_labelled(blocks, held_out)
        if len(rows) < FEWEST_STAND_INS or can_judge(self.split):
            return None
        # Each quarter is a further fit, and one is enough for thresholds.
        quarters = 1 if classifier_kind(self.settings.kind).TAKES_STEPS else QUARTERS
        rows, outputs = self._by_quarter(blocks, weights, seed, held_out, variant, quarters)
        return outputs, self._labels[rows]

    def _model_labelled(self, blocks: Sequence[Block], held_out: HeldOut) -> Integers:
        rows = np.concatenate([block.rows[held_out] for block in blocks])
        return np.asarray(rows[[is_model_labelled(self._rows[row]) for row in rows]])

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
        rows, outputs = self._model_labelled(blocks, held_out), []
        quarters = [rows[start::QUARTERS] for start in range(count)]
        for quarter in quarters:
            others = [block.without(quarter, held_out) for block in blocks]
            classifier = self.fit(others, weights, seed, held_out, variant)
            outputs.append(self._finite(classifier.outputs([self._rows[row] for row in quarter])))
        return np.concatenate(quarters), np.concatenate(outputs, axis=1)

    def unseen(
        self, blocks: Sequence[Block], seed: int, weights: Sequence[float], variant: int
    ) -> Unseen | None:
        """The shipped model's outputs for its model-labelled patents, had it not learned them."""
        if len(self._model_labelled(blocks, frozenset())) < FEWEST_STAND_INS:
            return None
        rows, outputs = self._by_quarter(blocks, weights, seed, frozenset(), variant)
        return Unseen.of([self._rows[row] for row in rows], outputs[0])
