"""When screening may stop: the hypergeometric test of Callaghan and Müller-Hansen (2020)."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

SIGNIFICANCE = 0.05
# The exact test is slow, so it is run on the windows that its normal approximation ranks first.
WINDOWS_TESTED = 12


def p_value(read: Sequence[bool], unread: int, recall: float, *, earliest: int = 0) -> float:
    """The chance of so few relevant patents among the latest, if recall were below its target.

    `read` says in order which patents were relevant. Each was the likeliest left, or drawn at
    random. Those before position `earliest` count as found, but came from another pool.
    """
    from scipy.stats import hypergeom

    relevant = np.asarray(read, dtype=bool)
    found = int(relevant.sum())
    missed = int(found / Fraction(str(recall))) + 1 - found
    if missed > unread:
        return 0.0
    latest = relevant[earliest:][::-1]
    # Among windows with equally many relevant patents, the longest is the strongest evidence.
    sizes = np.append(np.flatnonzero(latest), len(latest))
    hits = np.arange(len(sizes))[sizes > 0]
    if not len(sizes := sizes[sizes > 0]):
        return 1.0
    left, wanted = unread + sizes, missed + hits
    share = wanted / left
    variance = sizes * share * (1 - share) * unread / np.maximum(1, left - 1)
    z = (hits + 0.5 - sizes * share) / np.sqrt(variance + 1e-12)
    best = np.argsort(z)[:WINDOWS_TESTED]
    return float(hypergeom.cdf(hits[best], left[best], wanted[best], sizes[best]).min())


def may_stop(read: Sequence[bool], unread: int, recall: float, *, earliest: int = 0) -> bool:
    return p_value(read, unread, recall, earliest=earliest) < SIGNIFICANCE


def more_to_read(read: Sequence[bool], unread: int, recall: float, *, earliest: int = 0) -> int:
    """How many more patents must be read before the rule allows stopping, if none is relevant."""

    def is_enough(more: int) -> bool:
        return may_stop([*read, *[False] * more], unread - more, recall, earliest=earliest)

    return 0 if is_enough(0) else bisect_left(range(unread), True, key=is_enough)
