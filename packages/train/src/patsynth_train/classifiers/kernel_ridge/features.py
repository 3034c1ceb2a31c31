"""Patents as embeddings and TF-IDF vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.words import count_all, count_known, idf_of, tf_idf, words_of
from patsynth_train.classifiers.kernel_ridge.name_words import NameWords
from patsynth_train.fields import Fields
from patsynth_train.neighbours import smoothed

MOST_WORDS = 50_000


@dataclass(frozen=True)
class Features:
    """`plain` are the embeddings before they were moved toward their neighbours.

    `named` is how much of each label's name a text repeats.
    """

    embeddings: Floats
    words: sparse.csr_matrix
    plain: Floats
    named: sparse.csr_matrix

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        return cls(
            np.concatenate([each.embeddings for each in parts]),
            sparse.vstack([each.words for each in parts], "csr"),
            np.concatenate([each.plain for each in parts]),
            sparse.vstack([each.named for each in parts], "csr"),
        )

    def __len__(self) -> int:
        return len(self.embeddings)

    def __getitem__(self, rows: slice | Integers) -> "Features":
        return Features(self.embeddings[rows], self.words[rows], self.plain[rows], self.named[rows])


def fit_vocabulary(texts: Sequence[str]) -> tuple[list[str], Floats]:
    """The most common words, and their IDF."""
    words, counts = count_all(texts)
    totals = np.asarray(counts.sum(axis=0)).ravel()[: len(words)]
    kept = np.argsort(-totals, kind="stable")[:MOST_WORDS]
    return [words[column] for column in kept], idf_of(counts)[kept]


@dataclass(kw_only=True)
class FeatureSpace:
    """An embedding is moved toward its nearest real patents, labelled or not, which evens out
    wording and keeps the subject."""

    embed: Embed
    fields: Fields
    name_words: NameWords
    vocabulary: list[str]
    idf: Floats
    patents: Floats
    neighbours: int
    neighbour_share: float
    _row_of: dict[str, int] = field(default_factory=dict, init=False)
    _prepared: Features | None = field(default=None, init=False)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    def _terms(self, words: list[str]) -> list[str]:
        """What the vocabulary has in the place of each word."""
        return words

    def prepare(self, documents: Sequence[Document]) -> None:
        """Compute once what many fits will ask for."""
        distinct = {self.fields.text(document): document for document in documents}
        if new := {text: each for text, each in distinct.items() if text not in self._row_of}:
            features = self.of(list(new.values()))
            self._prepared = (
                Features.joined([self._prepared, features]) if self._prepared else features
            )
            self._row_of |= {text: row for row, text in enumerate(new, start=len(self._row_of))}

    def of(self, documents: Sequence[Document]) -> Features:
        texts = [self.fields.text(document) for document in documents]
        if self._prepared and all(text in self._row_of for text in texts):
            return self._prepared[np.array([self._row_of[text] for text in texts], dtype=int)]
        embeddings = self.embed([self.fields.prose(document) for document in documents])
        words = list(map(words_of, texts))
        counts = count_known(map(self._terms, words), self._columns)
        vectors, named = tf_idf(counts, self.idf, sublinear=True), self.name_words.shares(words)
        return Features(self.smoothed(embeddings), vectors, embeddings, named)

    def smoothed(self, embeddings: Floats) -> Floats:
        return smoothed(embeddings, self.patents, self.neighbours, self.neighbour_share)
