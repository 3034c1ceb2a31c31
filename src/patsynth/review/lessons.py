"""Suggestions for the page's patents, from the decisions up to one moment."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from patsynth import project
from patsynth.project.decisions.history import History
from patsynth.project.decisions.log import Labels
from patsynth.project.params import Params
from patsynth.project.screening import best_first
from patsynth.project.shipped import folds_of, open_ranker
from patsynth.review.evidence import Words
from patsynth.review.learned import Learned, Objection
from patsynth.review.patents import Patents
from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import InputError
from patsynth_core.memo import stable_seed
from patsynth_core.splits import FEWEST_MEASURED
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.metrics import score
from patsynth_eval.significance import FEWEST_FAMILIES, micro_f1_interval
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge
from patsynth_train.classifiers.kernel_ridge.features import Features
from patsynth_train.ranker import SAMPLE
from patsynth_train.review import Candidates, doubt, lot, pick, unseen_labels
from patsynth_train.saving import load_model
from patsynth_train.thresholds import Decision, guessed_labels
from patsynth_train.topic import Topic

ROWS_AT_ONCE, QUEUE = 2000, 40
# The thresholds and the accuracy are worked out again once the decisions have grown by this share.
GROWTH = 0.05
# The model objects to a label that it gives less than the first chance, or to the lack of one that
# it gives more than the second. It needs so many examples of that label to do so.
UNLIKELY, LIKELY, FEWEST_EXAMPLES = 0.03, 0.85, 5
# A low score says little of a label whose examples get less than this on average.
WELL_KNOWN = 0.4


@dataclass(frozen=True, kw_only=True)
class Moment:
    """`labelled` has the decided patents by row, and `given` their labels as they are logged."""

    history: History
    taxonomy: Taxonomy
    labelled: dict[int, Document]
    given: dict[int, Labels]
    available: Bools
    is_screening: bool


class Lessons:
    """For one set of patents and one taxonomy. The patents are embedded a part at a time."""

    def __init__(self, params: Params, patents: Patents, moment: Moment, embed: Embedder) -> None:
        self.params, self._patents, self.taxonomy = params, patents, moment.taxonomy
        documents = patents.documents
        # A run's own sample comes first, since that is embedded already.
        seeds = [stable_seed(params.data.seed, each.text) for each in documents]
        self._waiting = [*moment.labelled, *np.argsort(seeds).tolist()]
        self._waiting = list(dict.fromkeys(self._waiting))
        sample = [documents[row] for row in self._waiting[:SAMPLE]]
        self._ranker = open_ranker(params, moment.history.labels, self.taxonomy, sample, embed)
        self._words, self._lots = Words(documents), np.array(list(map(lot, documents)))
        self._parts: list[Features] = []
        self._rows, self._off_topic = np.zeros(0, dtype=int), np.zeros(0, dtype=bool)
        self._embeddings = np.zeros((len(documents), embed(["size"]).shape[1]), dtype=np.float32)
        self._topic, self._decision = _of_last_run(self.taxonomy, embed)
        self._is_saved, self._checked = bool(self._decision), list[Document]()

    @property
    def embedded(self) -> int:
        return len(self._rows)

    def embed_more(self) -> None:
        rows, self._waiting = self._waiting[:ROWS_AT_ONCE], self._waiting[ROWS_AT_ONCE:]
        part = self._ranker.features([self._patents.documents[row] for row in rows])
        self._embeddings[self.embedded : self.embedded + len(rows)] = part.plain
        is_off = self._topic.is_off(part.plain) if self._topic else np.zeros(len(rows), dtype=bool)
        self._off_topic, self._rows = (
            np.append(self._off_topic, is_off),
            np.append(self._rows, rows),
        )
        self._parts.append(
            replace(part, plain=self._embeddings[self.embedded - len(rows) :][: len(rows)])
        )

    def is_check_due(self, moment: Moment, *, eager: bool) -> bool:
        changed = len(set(moment.labelled.values()) ^ set(self._checked))
        return changed > (0 if eager else GROWTH * len(self._checked))

    def check(self, moment: Moment) -> tuple[dict[str, object] | None, dict[str, Objection]]:
        """Tune the thresholds on held-out scores. Returns the accuracy, and the objections."""
        taxonomy, labelled = self.taxonomy, list(moment.labelled.values())
        self._checked, truth = labelled, taxonomy.matrix(labelled)
        if len(labelled) < FEWEST_MEASURED or not truth.any():
            return None, {}
        outputs = self._ranker.held_out(labelled, folds_of(labelled, self.params))
        decision, asked = (
            Decision.tuned(outputs, truth, self.params.grid.metric),
            taxonomy.asked(labelled),
        )
        if self._decision and self._is_saved and len(labelled) < FEWEST_FAMILIES:
            decision = self._decision
        self._decision, fair = decision, np.array([each.is_fair for each in labelled])
        families = self._patents.family[list(moment.labelled)]
        predicted = (decision.labels(outputs, taxonomy) & asked)[None]
        accuracy = _accuracy(truth[fair], predicted[:, fair], families[fair])
        scores = decision.scores(outputs, taxonomy)
        return accuracy, self._objections(moment, truth, np.where(asked, scores, truth))

    def _objections(self, moment: Moment, truth: Bools, scores: Floats) -> dict[str, Objection]:
        is_known = (scores * truth).sum(axis=0) > WELL_KNOWN * truth.sum(axis=0)
        is_doubted = np.where(truth, (scores < UNLIKELY) & is_known, scores > LIKELY)
        strengths = np.abs(truth - scores) * is_doubted * (truth.sum(axis=0) >= FEWEST_EXAMPLES)
        return {
            self._patents.keys[row]: Objection(
                moment.given[row], self.taxonomy.ids[at], not true[at], float(own[at])
            )
            for row, own, true in zip(moment.labelled, strengths, truth, strict=True)
            if own[at := own.argmax()]
        }

    def learn(self, moment: Moment) -> Learned:
        taxonomy, classifier = self.taxonomy, self._ranker.fit(list(moment.labelled.values()))
        decision, parts = self._decision, []
        for part in self._parts:
            outputs = classifier.outputs_of(part)[0]
            decision = decision or Decision.tuned(
                outputs, guessed_labels(outputs, taxonomy), "micro_f1"
            )
            scores = decision.scores(outputs, taxonomy)
            ranks = scores[:, self.params.screening.columns(taxonomy)].max(axis=1)
            parts.append(
                (
                    scores.astype(np.float16),
                    decision.labels(outputs, taxonomy),
                    doubt(scores),
                    ranks,
                )
            )
        scores, labels, doubts, ranks = map(np.concatenate, zip(*parts, strict=True))
        place = np.full(len(self._patents), -1)
        place[self._rows] = np.arange(self.embedded)
        off_topic = self._off_topic & (not moment.is_screening)
        learned = Learned(
            taxonomy=taxonomy,
            place=place,
            embeddings=self._embeddings,
            scores=scores,
            labels=labels & ~off_topic[:, None],
            off_topic=off_topic,
            doubts=doubts,
            words=self._words,
            queue=[],
        )
        places = np.flatnonzero(moment.available[self._rows])
        if moment.is_screening:
            word = best_first(self.params.screening)
            picks = [
                (at, word) for at in np.argsort(-ranks[places], kind="stable")[:QUEUE].tolist()
            ]
        else:
            picks = list(self._telling(learned, moment, places))
        keys = self._patents.keys
        return replace(learned, queue=[(keys[self._rows[places[at]]], how) for at, how in picks])

    def _telling(
        self, learned: Learned, moment: Moment, places: Integers
    ) -> Sequence[tuple[int, str]]:
        leaves = np.array([self.taxonomy.column[label] for label in self.taxonomy.leaves])
        scores, labelled = learned.scores[places][:, leaves], moment.labelled.values()
        candidates = Candidates(
            lots=self._lots[self._rows[places]],
            doubts=learned.doubts[places],
            likeliest=leaves[scores.argmax(axis=1)],
            sureness=scores.max(axis=1),
            off_topic=learned.off_topic[places],
            embeddings=lambda some: self._embeddings[places[some]],
        )
        decided = learned.place[list(moment.labelled)].astype(int)
        known = np.vstack([self._embeddings[decided[decided >= 0]], self._embeddings[:1] * 0])
        fair, unseen = (
            sum(x.is_fair for x in labelled),
            unseen_labels(self.taxonomy, [x.labels for x in labelled]),
        )
        return pick(candidates, QUEUE, known=known, fair=fair, unseen=unseen, after=len(labelled))


def _of_last_run(taxonomy: Taxonomy, embed: Embedder) -> tuple[Topic | None, Decision | None]:
    """The shipped model's gate and thresholds, as far as they fit the page's classifier."""
    with suppress(InputError):
        model = load_model(project.MODEL)
        if getattr(model.embed, "model", None) == embed.model:
            is_alike = isinstance(model.classifier, KernelRidge) and model.labels == taxonomy.ids
            return model.topic, model.decision if is_alike and not model.screening.recall else None
    return None, None


def _accuracy(truth: Bools, predicted: Bools, families: Integers) -> dict[str, object] | None:
    if len(set(families.tolist())) < FEWEST_MEASURED or not truth.any():
        return None
    scores = score(truth, predicted)
    return {
        "tested": len(truth),
        "precision": scores.micro_precision,
        "recall": scores.micro_recall,
        "f1": scores.micro_f1,
        "interval": micro_f1_interval(truth, predicted, families),
    }
