"""IPC and CPC codes as evidence that is added to what the text says.

Their ridge learns how far a code moves each label from its usual rate. So a patent without codes
gets nothing added, and is sorted by its text alone.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.words import count_known
from patsynth_train.linear import solve_positive

MOST_CODES = 20_000
PENALTY = 1.0


def code_levels(patent: Document) -> list[str]:
    """Each code with those above it: A61B5/02 gives A61, A61B, A61B5 and A61B5/02."""
    levels = (x for code in patent.codes for x in (code[:3], code[:4], code.split("/")[0], code))
    return list(dict.fromkeys(levels))


def common_codes(patents: Sequence[Document]) -> list[str]:
    counts = Counter(level for patent in patents for level in code_levels(patent))
    return sorted(code for code, _ in counts.most_common(MOST_CODES))


def code_vectors(patents: Sequence[Document], columns: Mapping[str, int]) -> sparse.csr_matrix:
    """A row for each patent's code levels, of length 1 before the unknown ones are left out."""
    levels = [code_levels(patent) if columns else [] for patent in patents]
    vectors = count_known(levels, columns)
    vectors.data /= np.repeat(np.sqrt(list(map(len, levels))), np.diff(vectors.indptr))
    return vectors


def fit_code_weights(codes: sparse.csr_matrix, targets: Floats, weights: Floats) -> Floats:
    """A weight by code and label, from the rows that have codes."""
    if not len(rows := np.flatnonzero(codes.getnnz(axis=1))):
        return np.zeros((codes.shape[1], targets.shape[1]), dtype=np.float32)
    codes, targets, weights = codes[rows], targets[rows], weights[rows]
    kernel = (codes @ codes.T).toarray() + np.diag(PENALTY / weights)
    usual = np.average(targets, axis=0, weights=weights)
    return np.asarray(codes.T @ solve_positive(kernel, targets - usual), dtype=np.float32)
