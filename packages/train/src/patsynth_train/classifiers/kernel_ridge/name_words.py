"""How much of each label's name a text repeats."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from patsynth_core.taxonomy import Taxonomy
from patsynth_core.words import BY_CHARACTER, count_known, words_of

# Words count as one from so many letters on: "magnet" and "magnetic".
STEM = 5
CHARACTER_PAIR = re.compile(f"[{BY_CHARACTER}]{{2}}")


def _stems(words: Sequence[str]) -> set[str]:
    return {word[:STEM] for word in words if len(word) > 2 or CHARACTER_PAIR.match(word)}


class NameWords:
    """Finds the words of labels' names in texts. A word weighs less the more names have it."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        names = [_stems(words_of(label.name)) for label in taxonomy]
        self._columns = {stem: at for at, stem in enumerate(sorted(set().union(*names)))}
        weights = count_known(names, self._columns)
        weights.data /= weights.getnnz(axis=0)[weights.indices]
        totals = np.asarray(weights.sum(axis=1)).ravel()
        weights.data /= np.repeat(totals, np.diff(weights.indptr))
        self._shares = weights.T.tocsr()

    def shares(self, texts: Sequence[Sequence[str]]) -> sparse.csr_matrix:
        """From 0 to 1, by text and label. Each text is given as its words."""
        return count_known(map(_stems, texts), self._columns) @ self._shares
