"""Dealing multi-label documents into parts that each get their share of every label."""

from collections.abc import Sequence

import numpy as np

from patsynth_core.arrays import Bools, Integers


def stratified_parts(
    labels: Bools, groups: Integers, shares: Sequence[float], seed: int
) -> Integers:
    """A part number per document; a group stays whole.

    This is iterative stratification (Sechidis et al., 2011) on groups. Rare labels are dealt first,
    each group to the part that most lacks its rarest label.
    """
    random = np.random.default_rng(seed)
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    counts = np.zeros((len(sizes), labels.shape[1] + 1), dtype=np.int32)
    np.add.at(counts[:, :-1], group_of, labels)
    counts[:, -1] = sizes
    totals = counts.sum(axis=0)
    by_rarity = np.argsort(totals, kind="stable")
    rarest_rank = (counts[:, by_rarity] > 0).argmax(axis=1)
    lacking = np.outer(np.divide(shares, sum(shares)), totals)

    part_of = np.zeros(len(sizes), dtype=int)
    for group in np.lexsort((random.random(len(sizes)), -sizes, rarest_rank)):
        label = by_rarity[rarest_rank[group]]
        # A full part takes no more, or many rare labels would all land in the largest one.
        need = np.where(lacking[:, -1] > 0, lacking[:, label], -np.inf)
        part = np.lexsort((lacking[:, -1], need))[-1]
        part_of[group] = part
        lacking[part] -= counts[group]
    return part_of[group_of]
