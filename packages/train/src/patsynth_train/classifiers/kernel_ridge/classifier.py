"""A fitted kernel ridge classifier."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from patsynth_core.arrays import Floats, softmax
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.files import write_json
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers.kernel_ridge.digests import DigestSpace, digests_of
from patsynth_train.classifiers.kernel_ridge.features import Features, FeatureSpace
from patsynth_train.classifiers.kernel_ridge.name_words import NameWords
from patsynth_train.classifiers.kernel_ridge.solver import ROWS_AT_ONCE, embedding_kernel
from patsynth_train.fields import Fields

NAME_SHARPNESS = 15
OWN_ARRAYS = ("support", "coefficients", "word_weights", "names", "name_labels")
OWN_VALUES = ("gamma", "name_weights", "name_word_weights")
SPACE_ARRAYS = ("idf", "patents")
SPACE_VALUES = ("neighbours", "neighbour_share")


@dataclass(frozen=True, kw_only=True)
class KernelRidge:
    """`coefficients` and `word_weights` have one slice per solved ridge.

    `names` are the embeddings of the names of the labels without children, and `name_labels` marks
    each of those labels and its ancestors. Only a distilled one has `linear`, which weighs the
    plain embedding. With `word_rows`, `word_weights` weigh a text's likeness to each of those rows
    in place of its words, which is quicker for a small fit that scores one fold.
    """

    space: FeatureSpace
    gamma: float
    name_weights: Sequence[float]
    support: Floats
    coefficients: Floats
    word_weights: Floats
    names: Floats
    name_labels: Floats
    linear: Floats | None = None
    word_rows: sparse.csr_matrix | None = None
    name_word_weights: Sequence[float] = (0.0,)

    def outputs(self, documents: Sequence[Document]) -> Floats:
        return self.outputs_of(self.space.of(documents))

    def outputs_of(self, features: Features) -> Floats:
        if self.word_rows is None:
            ridges = _times_each(features.words, self.word_weights)
        else:
            ridges = (features.words @ self.word_rows.T).toarray() @ self.word_weights
        if self.linear is not None:
            ridges += features.plain @ self.linear
        for start in range(0, len(features), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            kernel = embedding_kernel(features.embeddings[block], self.support, self.gamma)
            ridges[:, block] += kernel @ self.coefficients
        nearest_name = softmax(NAME_SHARPNESS * features.embeddings @ self.names.T)
        guess, named = nearest_name @ self.name_labels, features.named.toarray()
        weights = product(self.name_weights, self.name_word_weights)
        return np.concatenate([ridges + (one * guess + other * named) for one, other in weights])

    def by_word(self) -> "KernelRidge":
        """The same classifier with a weight for each word, as it is saved."""
        if self.word_rows is None:
            return self
        weights = _times_each(self.word_rows.T, self.word_weights)
        return replace(self, word_weights=weights, word_rows=None)

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self, name) for name in OWN_ARRAYS}
        arrays |= {name: getattr(self.space, name) for name in SPACE_ARRAYS}
        arrays |= {} if self.linear is None else {"linear": self.linear}
        digests = digests_of(self.space)
        # In the words' own order, each digest's place would say how its word begins.
        order = np.argsort(digests)
        word_weights = self.by_word().word_weights
        arrays |= {"idf": self.space.idf[order], "word_weights": word_weights[:, order]}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        save_file(contiguous, folder / "classifier.safetensors")
        values = {name: getattr(self, name) for name in OWN_VALUES}
        space = {name: getattr(self.space, name) for name in SPACE_VALUES}
        space |= {"fields": asdict(self.space.fields), "word_digests": sorted(digests)}
        write_json(folder / "classifier.json", values | space)


def _times_each(rows: sparse.spmatrix, slices: Floats) -> Floats:
    """`rows @ slices`, in one pass over the sparse rows."""
    side_by_side = slices.transpose(1, 0, 2)
    found = rows @ side_by_side.reshape(len(side_by_side), -1)
    return np.asarray(found.reshape(len(found), *side_by_side.shape[1:]).transpose(1, 0, 2))


def load(folder: Path, taxonomy: Taxonomy, embed: Embed) -> KernelRidge:
    stored = load_file(folder / "classifier.safetensors") | load_json(folder / "classifier.json")
    fields = Fields(**stored.pop("fields"))
    space = {name: stored.pop(name) for name in (*SPACE_ARRAYS, *SPACE_VALUES)}
    space["vocabulary"] = stored.pop("word_digests")
    space["name_words"] = NameWords(taxonomy)
    return KernelRidge(space=DigestSpace(embed=embed, fields=fields, **space), **stored)
