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
from patsynth_train.classifiers.kernel_ridge.queries import QueryEvidence
from patsynth_train.classifiers.kernel_ridge.solver import ROWS_AT_ONCE, embedding_kernel
from patsynth_train.fields import Fields

NAME_SHARPNESS = 15
QUERIES = "queries."
# A patent in a language that was not learned has no known words, and its embedding is further
# from the learned ones. Its outputs would be lower by about this factor.
UNLEARNED_LANGUAGE_GAIN = 1.4
OWN_ARRAYS = ("support", "coefficients", "word_weights", "names", "name_labels")
OPTIONAL_ARRAYS = ("linear", "by_code")
OWN_VALUES = (
    "gamma",
    "name_weights",
    "name_word_weights",
    "code_weights",
    "claim_weight",
    "languages",
)
SPACE_ARRAYS = ("idf", "patents")
SPACE_VALUES = ("neighbours", "neighbour_share", "codes")


@dataclass(frozen=True, kw_only=True)
class KernelRidge:
    """A fitted classifier. `coefficients` and `word_weights` have a slice for each solved ridge.

    `names` are the embeddings of the names of the labels without children, and `name_labels` marks
    each of those labels and its ancestors. Only a distilled one has `linear`, which weighs the
    plain embedding. With `word_rows`, `word_weights` weigh a text's likeness to each of those rows
    in place of its words, which is quicker for a small fit that scores one fold.

    `by_code` has a weight for each code and label. `languages` are those that it learned from
    enough patents; None treats all alike.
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
    by_code: Floats | None = None
    code_weights: Sequence[float] = (0.0,)
    claim_weight: float = 1.0
    languages: Sequence[str] | None = None
    queries: QueryEvidence | None = None

    def outputs(self, documents: Sequence[Document]) -> Floats:
        return self.outputs_of(self.space.of(documents))

    def outputs_of(self, features: Features) -> Floats:
        ridges = self._ridges(features.with_claim_weight(self.claim_weight))
        nearest_name = softmax(NAME_SHARPNESS * features.embeddings @ self.names.T)
        guess, named = nearest_name @ self.name_labels, features.named.toarray()
        coded = 0 if self.by_code is None else features.codes @ self.by_code
        weights = product(self.code_weights, self.name_weights, self.name_word_weights)
        return np.concatenate([ridges + (a * coded + b * guess + c * named) for a, b, c in weights])

    def _ridges(self, features: Features) -> Floats:
        if self.word_rows is None:
            ridges = _times_each(features.words, self.word_weights)
        else:
            ridges = (features.words @ self.word_rows.T).toarray() @ self.word_weights
        is_unlearned = ~np.isin(features.languages, self.languages or features.languages)
        ridges[:, is_unlearned] = 0
        if self.linear is not None:
            ridges += features.plain @ self.linear
        for start in range(0, len(features), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            kernel = embedding_kernel(features.embeddings[block], self.support, self.gamma)
            ridges[:, block] += kernel @ self.coefficients
        ridges[:, is_unlearned] *= UNLEARNED_LANGUAGE_GAIN
        return ridges + self.queries.outputs(features) if self.queries else ridges

    def by_word(self) -> "KernelRidge":
        """The same classifier with a weight for each word, as it is saved."""
        if self.word_rows is None:
            return self
        weights = _times_each(self.word_rows.T, self.word_weights)
        return replace(self, word_weights=weights, word_rows=None)

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self, name) for name in OWN_ARRAYS}
        arrays |= {name: getattr(self.space, name) for name in SPACE_ARRAYS}
        arrays |= {name: x for name in OPTIONAL_ARRAYS if (x := getattr(self, name)) is not None}
        digests = digests_of(self.space)
        # In the words' own order, each digest's place would say how its word begins.
        order = np.argsort(digests)
        word_weights = self.by_word().word_weights
        arrays |= {"idf": self.space.idf[order], "word_weights": word_weights[:, order]}
        if self.queries:
            queries = replace(self.queries, word_weights=self.queries.word_weights[order])
            arrays |= {QUERIES + name: array for name, array in vars(queries).items()}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        save_file(contiguous, folder / "classifier.safetensors")
        values = {name: getattr(self, name) for name in OWN_VALUES}
        space = {name: getattr(self.space, name) for name in SPACE_VALUES}
        space |= {"fields": asdict(self.space.fields), "word_digests": sorted(digests)}
        write_json(folder / "classifier.json", values | space)


@dataclass(frozen=True)
class ByClaimWeight:
    """The fits for each claim weight, whose variants follow one another."""

    fits: Sequence[KernelRidge]

    def outputs(self, documents: Sequence[Document]) -> Floats:
        features = self.fits[0].space.of(documents)
        return np.concatenate([fit.outputs_of(features) for fit in self.fits])

    def save(self, folder: Path) -> None:
        [fit] = self.fits
        fit.save(folder)


def _times_each(rows: sparse.spmatrix, slices: Floats) -> Floats:
    """`rows @ slices`, in one pass over the sparse rows."""
    side_by_side = slices.transpose(1, 0, 2)
    found = rows @ side_by_side.reshape(len(side_by_side), -1)
    return np.asarray(found.reshape(len(found), *side_by_side.shape[1:]).transpose(1, 0, 2))


def load(folder: Path, taxonomy: Taxonomy, embed: Embed) -> KernelRidge:
    stored = load_file(folder / "classifier.safetensors") | load_json(folder / "classifier.json")
    fields = Fields(**stored.pop("fields"))
    space = {name: stored.pop(name) for name in (*SPACE_ARRAYS, *SPACE_VALUES) if name in stored}
    space["reads_claims_apart"] = stored.get("claim_weight", 1) != 1
    space["vocabulary"] = stored.pop("word_digests")
    space["taxonomy"] = taxonomy
    if names := [name for name in stored if name.startswith(QUERIES)]:
        own = {name.removeprefix(QUERIES): stored.pop(name) for name in names}
        stored["queries"] = QueryEvidence(**own)
    return KernelRidge(space=DigestSpace(embed=embed, fields=fields, **space), **stored)
