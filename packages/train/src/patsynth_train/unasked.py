"""Labels that were added after a patent was decided, so that nobody said yes or no to them."""

from collections.abc import Sequence

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.taxonomy import Taxonomy

# A patent is taken to have a label if it scores this far from the median patent to the examples.
TYPICAL = 0.8
MOST_GUESSED = 1 / 3
FEWEST_EXAMPLES = 3


def filled_in(documents: Sequence[Document], taxonomy: Taxonomy, embed: Embed) -> Bools:
    """The label matrix, with a guess wherever a patent was not asked about a label.

    The guess needs no known counterexample, since the first patents given a new label are often
    only those that have it.
    """
    labels, unasked = taxonomy.matrix(documents), ~taxonomy.asked(documents)
    if not unasked.any():
        return labels
    embeddings = embed([each.text for each in documents])
    for column in np.flatnonzero(unasked.any(axis=0)):
        if (given := labels[:, column]).sum() >= FEWEST_EXAMPLES:
            labels[:, column] |= unasked[:, column] & _typical(embeddings, given)
    return taxonomy.imply_parents(labels)


def _typical(embeddings: Floats, given: Bools) -> Bools:
    """Rocchio's score, against that of the examples when each is left out of their centre."""
    examples, others = embeddings[given], embeddings[~given].mean(axis=0)
    centres = (examples.sum(axis=0) - examples) / (len(examples) - 1)
    own = (examples * (centres - others)).sum(axis=1)
    scores = embeddings @ (examples.mean(axis=0) - others)
    usual = np.median(scores[~given])
    # Examples with nothing in common would otherwise put the cut among ordinary patents.
    least = np.quantile(scores[~given], 1 - MOST_GUESSED)
    return np.asarray(scores > max(least, usual + TYPICAL * (own.mean() - usual)))
