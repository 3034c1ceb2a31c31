"""The model that is handed over: a classifier, its thresholds and the patents it learned from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed, Embedder
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.languages import ENGLISH, language_of
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.in_memory import Patents, as_documents
from patsynth_train.classifiers import Classifier
from patsynth_train.fields import Fields
from patsynth_train.neighbours import nearest
from patsynth_train.out_of_fold import OutOfFoldScores
from patsynth_train.reference import Reference
from patsynth_train.settings import ScreeningSettings
from patsynth_train.thresholds import DecisionRule
from patsynth_train.topic import Topic

DOCUMENTS_AT_ONCE = 512


@dataclass(frozen=True, slots=True)
class Evidence:
    """The labelled patent that is most alike, by the cosine of their embeddings.

    A model that was released with its patents knows no titles, so `title` is empty.
    """

    id: str
    title: str
    labels: tuple[str, ...]
    similarity: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """What a model says of one patent.

    `scores` are probabilities. `labels` reach their own threshold; an off-topic patent has none.
    A patent without text has no labels, no scores and no `closest`. Nor has one that is
    `unreadable`, for its language. A distilled model, as a release has it, knows no patents and so
    gives no `closest` either.
    """

    id: str
    labels: tuple[str, ...]
    scores: dict[str, float]
    off_topic: bool = False
    closest: Evidence | None = None
    unreadable: bool = False


class Model:
    """A trained classifier. `labels` are its label ids, in the taxonomy's order."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        classifier: Classifier,
        decision: DecisionRule,
        topic: Topic,
        patents: Sequence[Document],
        embed: Embed,
        screening: ScreeningSettings | None = None,
        reference: Reference | None = None,
    ) -> None:
        self.screening, self.reference = screening or ScreeningSettings(), reference
        self.out_of_fold: OutOfFoldScores | None = None
        self.labels = taxonomy.ids
        self.taxonomy, self.classifier, self.decision = taxonomy, classifier, decision
        self.topic, self.patents, self.embed = topic, patents, embed

    def predict(self, documents: Patents) -> list[Prediction]:
        """One prediction for each document, text, dict or row of a DataFrame, in order."""
        return list(self.stream(documents))

    def stream(self, documents: Patents) -> Iterator[Prediction]:
        """Like `predict`, holding only a few hundred documents at a time."""
        remaining = as_documents(documents)
        while batch := list(islice(remaining, DOCUMENTS_AT_ONCE)):
            readable = list(map(self.can_read, batch))
            found = self._predict_texts(list(compress(batch, readable)))
            for document, is_readable in zip(batch, readable, strict=True):
                unread = Prediction(
                    id=document.id, labels=(), scores={}, unreadable=bool(document.text)
                )
                yield next(found) if is_readable else unread

    def can_read(self, document: Document) -> bool:
        """Whether it has text, in a language that the embedder reads or the classifier learned."""
        if not (document.text and isinstance(self.embed, Embedder)):
            return bool(document.text)
        language = language_of(document.text)
        if getattr(self.classifier, "knows_only_english", False):
            return language in (ENGLISH, self.topic.language)
        learned = getattr(self.classifier, "languages", None) or ()
        return language in learned or self.embed.reads(language)

    def scores_to_count(self, document: Document) -> dict[str, float] | None:
        """The patent's out-of-fold scores, if the model learned it. Counts must use these."""
        if not self.out_of_fold or (outputs := self.out_of_fold.find(document)) is None:
            return None
        scores = self.decision.scores(outputs, self.taxonomy)
        return dict(zip(self.labels, scores.tolist(), strict=True))

    def embed_ahead(self, documents: Iterable[Document], executor: ExecutorSettings) -> None:
        """Let the executor's workers do most of the work of predicting these documents."""
        if isinstance(self.embed, Embedder):
            space = getattr(self.classifier, "space", None)
            read = (space.fields if space else Fields()).prose
            texts = (
                x for each in documents if self.can_read(each) for x in {each.text, read(each)}
            )
            self.embed.ahead(texts, executor)

    def _predict_texts(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        if not documents:
            return
        texts = [document.text for document in documents]
        outputs = self.classifier.outputs(documents)[0]
        scores = self.decision.scores(outputs, self.taxonomy)
        embeddings = self.embed(texts)
        off_topic = self.topic.is_off(embeddings, documents)
        assigned = self.decision.labels(outputs, self.taxonomy) & ~off_topic[:, None]
        closest = self._closest(embeddings)
        shown = scores.astype(np.float64).round(4).tolist()
        for row, document in enumerate(documents):
            yield Prediction(
                id=document.id,
                labels=tuple(self.labels[column] for column in np.flatnonzero(assigned[row])),
                scores=dict(zip(self.labels, shown[row], strict=True)),
                off_topic=bool(off_topic[row]),
                closest=closest[row],
            )

    def _closest(self, embeddings: Floats) -> list[Evidence | None]:
        if not self.patents:
            return [None] * len(embeddings)
        rows, cosines = nearest(embeddings, self.topic.known[: len(self.patents)], 1)
        patents = (self.patents[row] for row in rows[:, 0])
        return [
            Evidence(each.id, each.title, each.labels, round(float(cosine), 3))
            for each, cosine in zip(patents, cosines[:, 0], strict=True)
        ]
