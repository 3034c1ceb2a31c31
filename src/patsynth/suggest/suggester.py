"""A quick classifier for the table's patents, which learns again after each decision."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.llm_answers import (
    AnswerStore,
    StoredAnswer,
    by_family,
    fit_correction,
    store_size,
)
from patsynth.decisions.snapshots import snapshot_history
from patsynth.decisions.training import labelled_patents, training_inputs
from patsynth.project import Project, paths
from patsynth.suggest.accuracy import Accuracy, HeldOutOutputs, run_split
from patsynth.suggest.evidence import WordEvidence
from patsynth.suggest.last_run import open_ranker
from patsynth.suggest.queue import ReviewQueue, ScoredPatents
from patsynth.suggest.suggestions import Objection, Suggestions
from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import InputError
from patsynth_core.memo import stable_seed
from patsynth_core.splits import FEWEST_MEASURED
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.significance import FEWEST_FAMILIES
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.classifiers.kernel_ridge.features import Features
from patsynth_train.model import Model
from patsynth_train.ranker import SAMPLE
from patsynth_train.review import doubt, lot
from patsynth_train.saving import load_model
from patsynth_train.thresholds import DecisionRule, guessed_labels
from patsynth_train.topic import Topic

ROWS_AT_ONCE, QUEUE = 2000, 40
# The thresholds and the accuracy are worked out again once the decisions have grown by this share.
GROWTH = 0.05
# The model objects to a label that it gives less than the first chance, or to the lack of one that
# it gives more than the second. It needs so many examples of that label to do so.
UNLIKELY, LIKELY, FEWEST_EXAMPLES = 0.03, 0.85, 5
# A low score says little of a label whose examples get less than this on average.
WELL_KNOWN = 0.4


class TrainingSnapshot:
    """The decisions at one moment, for a thread to learn from. `labelled` is by row.

    `available` marks the rows that may be offered.
    """

    def __init__(self, decisions: Decisions, available: Bools) -> None:
        self.decisions, self.available = decisions, available
        held_out = decisions.table.held_out
        self.labelled = {
            x: each for x, each in labelled_patents(decisions).items() if not held_out[x]
        }


class Suggester:
    """Suggests labels for one table and one taxonomy. Patents are embedded a part at a time."""

    def __init__(self, project: Project, snapshot: TrainingSnapshot, embed: Embedder) -> None:
        decisions, self.params = snapshot.decisions, project.params
        self._table, self.taxonomy = decisions.table, decisions.taxonomy
        documents, self._draw = self._table.documents, cache(stable_seed)
        rows = np.flatnonzero(self._table.can_be_reviewed).tolist()
        # A run's own sample comes first, since that is embedded already.
        rows.sort(key=lambda row: self._draw(self.params.data.seed, documents[row].text))
        self._waiting = list(dict.fromkeys([*snapshot.labelled, *rows]))
        sample = [documents[row] for row in self._waiting[:SAMPLE]]
        self._ranker = open_ranker(project, decisions.history.labels, self.taxonomy, sample, embed)
        self._words, self._lots = WordEvidence(documents), np.array(list(map(lot, documents)))
        self._parts: list[Features] = []
        self._rows, self._off_topic = np.zeros(0, dtype=int), np.zeros(0, dtype=bool)
        self._embeddings = np.zeros((len(rows), embed(["size"]).shape[1]), dtype=np.float32)
        self._topic, self._rule, self._shipped = _of_last_run(project, self.taxonomy, embed)
        self._has_saved_rule, self._measured = bool(self._rule), set[Document]()
        self._entries_of_run = self._shipped and len(snapshot_history(project).entries)
        self._project, self._embed, self._shipped_outputs = project, embed, list[Floats]()
        self._answers = -1, list[StoredAnswer](), dict[int, StoredAnswer]()

    @property
    def embedded(self) -> int:
        return len(self._rows)

    @property
    def has_more_to_embed(self) -> bool:
        return bool(self._waiting)

    def embed_more(self) -> None:
        rows, self._waiting = self._waiting[:ROWS_AT_ONCE], self._waiting[ROWS_AT_ONCE:]
        patents = [self._table.documents[row] for row in rows]
        part = self._ranker.features(patents)
        embeddings = self._embeddings[self.embedded : self.embedded + len(rows)]
        embeddings[:] = part.plain
        is_off = (
            self._topic.is_off(part.plain, patents) if self._topic else np.zeros(len(rows), bool)
        )
        self._off_topic = np.append(self._off_topic, is_off)
        self._rows = np.append(self._rows, rows)
        self._parts.append(replace(part, plain=embeddings))

    def is_measuring_due(self, snapshot: TrainingSnapshot, *, eager: bool) -> bool:
        changed = len(set(snapshot.labelled.values()) ^ self._measured)
        return changed > (0 if eager else GROWTH * len(self._measured))

    def measure(self, snapshot: TrainingSnapshot) -> tuple[Accuracy | None, dict[str, Objection]]:
        """Tune the thresholds on held-out scores. Returns the accuracy, and objections by key."""
        self._measured = set(snapshot.labelled.values())
        if len(self._measured) < FEWEST_MEASURED or not any(x.labels for x in self._measured):
            return None, {}
        try:
            split = run_split(training_inputs(snapshot.decisions), self.params, self._draw)
        except InputError:  # There are too few families, which the run will say.
            return None, {}
        outputs = HeldOutOutputs(self._ranker, split, self.params)
        if not outputs.own:
            return None, {}
        if not self._has_saved_rule or len(outputs.own) >= FEWEST_FAMILIES:
            self._rule = outputs.rule()
        return outputs.accuracy(), self._objections(snapshot, outputs)

    def _objections(
        self, snapshot: TrainingSnapshot, outputs: HeldOutOutputs
    ) -> dict[str, Objection]:
        assert self._rule
        taxonomy, patents = self.taxonomy, outputs.own
        truth, scores = taxonomy.matrix(patents), self._rule.scores(outputs.of(patents), taxonomy)
        scores = np.where(taxonomy.asked(patents), scores, truth)
        is_known = (scores * truth).sum(axis=0) > WELL_KNOWN * truth.sum(axis=0)
        is_doubted = np.where(truth, (scores < UNLIKELY) & is_known, scores > LIKELY)
        strengths = np.abs(truth - scores) * is_doubted * (truth.sum(axis=0) >= FEWEST_EXAMPLES)
        key_of = {each.id: self._table.keys[row] for row, each in snapshot.labelled.items()}
        return {
            key_of[patent.id]: Objection(
                patent.labels, taxonomy.ids[at], not true[at], float(own[at])
            )
            for patent, own, true in zip(patents, strengths, truth, strict=True)
            if own[at := own.argmax()] and patent.id in key_of
        }

    def _llm_answers(self, history: History) -> tuple[list[StoredAnswer], dict[int, StoredAnswer]]:
        """All deciding answers, and those for embedded patents by their place in the arrays."""
        if self._answers[0] != (size := store_size(self._project)):
            deciding = AnswerStore(self._project, history).deciding()
            self._answers = size, deciding, by_family(deciding, self._table)
        (_, deciding, answers), families = self._answers, self._table.family[self._rows]
        places = np.flatnonzero(np.isin(families, list(answers))).tolist()
        return deciding, {at: answers[families[at]] for at in places}

    def suggest(self, snapshot: TrainingSnapshot) -> Suggestions:
        """Learn from the decisions, and score every patent that is embedded.

        With answers of an LLM, the shipped model speaks until someone decides more. So the page
        has the very labels of the workbook.
        """
        taxonomy, screening, parts = self.taxonomy, self.params.screening, []
        deciding, answers = self._llm_answers(history := snapshot.decisions.history)
        if deciding and (model := self._shipped) and len(history.entries) == self._entries_of_run:
            classifier, rule, by_part = model.classifier, model.decision, self._shipped_outputs
            for start in range(len(by_part) * ROWS_AT_ONCE, self.embedded, ROWS_AT_ONCE):
                rows = self._rows[start : start + ROWS_AT_ONCE]
                by_part.append(classifier.outputs([self._table.documents[x] for x in rows])[0])
        else:
            classifier = quick = self._ranker.fit(list(snapshot.labelled.values()))
            by_part = [quick.outputs_of(part)[0] for part in self._parts]
            rule = self._rule or DecisionRule.tuned(
                by_part[0], guessed_labels(by_part[0], taxonomy), "micro_f1"
            )
        correction = fit_correction(
            () if screening.recall else deciding,
            taxonomy,
            lambda patents: rule.scores(classifier.outputs(patents)[0], taxonomy).round(4),
            self._embed,
            len(snapshot.labelled),
        )
        for part, outputs in zip(self._parts, by_part, strict=True):
            scores, labels = rule.scores(outputs, taxonomy), rule.labels(outputs, taxonomy)
            if correction:
                corrected = correction.labels(part.plain, scores.round(4), rule.thresholds)
                labels = taxonomy.imply_parents(corrected)
            parts.append((scores, labels, doubt(scores), screening.relevance(outputs, taxonomy)))
        scores, labels, doubts, relevance = map(np.concatenate, zip(*parts, strict=True))
        place = np.full(len(self._table), -1)
        place[self._rows] = np.arange(self.embedded)
        off_topic = self._off_topic & (not screening.recall)
        labels &= ~off_topic[:, None]
        for at, answer in answers.items():
            labels[at] = answer.labels(taxonomy, labels[at], scores[at].round(4))
            off_topic[at] &= not labels[at].any()
        scores = scores.astype(np.float16)
        offered = np.flatnonzero(snapshot.available[self._rows])
        candidates = ScoredPatents(
            taxonomy=taxonomy,
            scores=scores[offered],
            relevance=relevance[offered],
            off_topic=off_topic[offered],
            lots=self._lots[self._rows[offered]],
            embeddings=lambda some: self._embeddings[offered[some]],
        )
        decided = place[list(snapshot.labelled)].astype(int)
        known = np.vstack([self._embeddings[decided[decided >= 0]], self._embeddings[:1] * 0])
        queue = ReviewQueue(snapshot.decisions, screening)
        picks = queue.picks(candidates, QUEUE, known, one_by_one=True)
        return Suggestions(
            taxonomy=taxonomy,
            place=place,
            embeddings=self._embeddings,
            scores=scores,
            labels=labels,
            by_llm=np.isin(np.arange(self.embedded), list(answers)),
            off_topic=off_topic,
            doubts=doubts,
            words=self._words,
            queue=[(self._table.keys[self._rows[offered[at]]], how) for at, how in picks],
        )


def _of_last_run(
    project: Project, taxonomy: Taxonomy, embed: Embedder
) -> tuple[Topic | None, DecisionRule | None, Model | None]:
    """The shipped model's off-topic test, its thresholds and itself, where each fits the page."""
    with suppress(InputError):
        model = load_model(project / paths.MODEL, project.open_memo())
        if getattr(model.embed, "model", None) == embed.model:
            is_alike = isinstance(model.classifier, KernelRidge) and model.labels == taxonomy.ids
            rule = model.decision if is_alike and not model.screening.recall else None
            return model.topic, rule, model if is_alike else None
    return None, None, None
