"""Patents as embeddings, TF-IDF vectors and codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from patsynth_core.arrays import Floats, Integers
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.languages import language_of
from patsynth_core.queries.labels import label_hits
from patsynth_core.taxonomy import Taxonomy
from patsynth_core.words import count_all, count_known, idf_of, tf_idf, unit_length, words_of
from patsynth_train.classifiers.kernel_ridge.codes import code_vectors
from patsynth_train.classifiers.kernel_ridge.name_words import NameWords
from patsynth_train.fields import Fields
from patsynth_train.neighbours import smoothed

MOST_WORDS = 50_000


@dataclass(frozen=True, kw_only=True)
class Features:
    """What the classifier reads of some patents, with a row for each.

    `plain` are the embeddings before they were moved toward their neighbours. `named` is how much
    of each label's name a text repeats. `without_claim` is how `words` would change if the claim
    were left out. `hits` marks the labels whose queries a patent matches.
    """

    embeddings: Floats
    words: sparse.csr_matrix
    plain: Floats
    named: sparse.csr_matrix
    hits: sparse.csr_matrix
    without_claim: sparse.csr_matrix
    codes: sparse.csr_matrix
    languages: NDArray[np.str_]

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        def joined(name: str) -> Any:
            rows = [getattr(part, name) for part in parts]
            return sparse.vstack(rows, "csr") if sparse.issparse(rows[0]) else np.concatenate(rows)

        return cls(**{name: joined(name) for name in vars(parts[0])})

    def __len__(self) -> int:
        return len(self.embeddings)

    def __getitem__(self, rows: slice | Integers) -> "Features":
        return Features(**{name: values[rows] for name, values in vars(self).items()})

    def with_claim_weight(self, weight: float) -> "Features":
        """Weigh the claims' words: at 1 they count like any others, and at 0 not at all."""
        if weight == 1 or not self.without_claim.nnz:
            return self
        words = unit_length(self.words + (1 - weight) * self.without_claim)
        return replace(self, words=words, without_claim=sparse.csr_matrix(words.shape))


def fit_vocabulary(texts: Sequence[str]) -> tuple[list[str], Floats]:
    """The most common words, and their IDF."""
    words, counts = count_all(texts)
    totals = np.asarray(counts.sum(axis=0)).ravel()[: len(words)]
    kept = np.argsort(-totals, kind="stable")[:MOST_WORDS]
    return [words[column] for column in kept], idf_of(counts)[kept]


@dataclass(kw_only=True)
class FeatureSpace:
    """Turns patents into `Features`. Each embedding is moved toward its nearest real patents.

    `codes` are the symbols that have a column. `reads_claims_apart` fills `without_claim`.
    """

    embed: Embed
    fields: Fields
    taxonomy: Taxonomy
    vocabulary: list[str]
    idf: Floats
    patents: Floats
    neighbours: int
    neighbour_share: float
    codes: Sequence[str] = ()
    reads_claims_apart: bool = False
    _row_of: dict[object, int] = field(default_factory=dict, init=False)
    _prepared: Features | None = field(default=None, init=False)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    @cached_property
    def _name_words(self) -> NameWords:
        return NameWords(self.taxonomy)

    def _terms(self, words: list[str]) -> list[str]:
        """What the vocabulary has in the place of each word."""
        return words

    @cached_property
    def _code_columns(self) -> dict[str, int]:
        return {code: column for column, code in enumerate(self.codes)}

    def _key(self, document: Document) -> object:
        return self.fields.text(document), document.claim, document.codes

    def prepare(self, documents: Sequence[Document]) -> None:
        """Compute once what many fits will ask for."""
        distinct = {self._key(document): document for document in documents}
        if new := {key: each for key, each in distinct.items() if key not in self._row_of}:
            features = self.of(list(new.values()))
            self._prepared = (
                Features.joined([self._prepared, features]) if self._prepared else features
            )
            self._row_of |= {key: row for row, key in enumerate(new, start=len(self._row_of))}

    def of(self, documents: Sequence[Document]) -> Features:
        keys = list(map(self._key, documents))
        if self._prepared and all(key in self._row_of for key in keys):
            return self._prepared[np.array([self._row_of[key] for key in keys], dtype=int)]
        embeddings = self.embed([self.fields.prose(document) for document in documents])
        words = [words_of(self.fields.text(document)) for document in documents]
        vectors = self._tf_idf(words)
        without_claim = sparse.csr_matrix(vectors.shape, dtype=np.float32)
        if self.reads_claims_apart and any(document.claim for document in documents):
            rest = (self.fields.text(replace(document, claim="")) for document in documents)
            without_claim = self._tf_idf(list(map(words_of, rest))) - vectors
        return Features(
            embeddings=self.smoothed(embeddings),
            words=vectors,
            plain=embeddings,
            named=self._name_words.shares(words),
            hits=sparse.csr_matrix(label_hits(self.taxonomy, documents), dtype=np.float32),
            without_claim=without_claim,
            codes=code_vectors(documents, self._code_columns),
            languages=np.array([language_of(document.text) for document in documents], dtype=str),
        )

    def _tf_idf(self, words: Sequence[list[str]]) -> sparse.csr_matrix:
        return tf_idf(count_known(map(self._terms, words), self._columns), self.idf, sublinear=True)

    def smoothed(self, embeddings: Floats) -> Floats:
        return smoothed(embeddings, self.patents, self.neighbours, self.neighbour_share)
