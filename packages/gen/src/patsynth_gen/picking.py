"""Which patents an LLM is asked about first, for the uses `label` and `ask`."""

from collections import Counter

import numpy as np

from patsynth_core.arrays import Floats, Integers

NEIGHBOURS, ROWS_AT_ONCE = 3, 1024


def covering_order(vectors: Floats, known: Floats | None = None) -> Integers:
    """The rows from those that stand for a cluster of their own to those that add little.

    These are density peaks (Rodriguez and Laio, 2014): a row ranks by how much closer its
    neighbours are than any row of a denser place, or any that is `known` already. Each rank
    depends on the row's surroundings alone, so a change to the pool moves few picks, where a greedy
    cover would move many.
    """
    density, to_denser = np.zeros((2, len(vectors)))
    blocks = [slice(top, top + ROWS_AT_ONCE) for top in range(0, len(vectors), ROWS_AT_ONCE)]
    for block in blocks:
        # The nearest is the row itself.
        nearest = np.sort(vectors[block] @ vectors.T, axis=1)[:, -1 - NEIGHBOURS : -1]
        density[block] = nearest.sum(axis=1) / NEIGHBOURS
    rank = np.argsort(np.argsort(-density, kind="stable"))
    for block in blocks:
        is_denser = rank < rank[block, None]
        to_denser[block] = np.where(is_denser, vectors[block] @ vectors.T, -1).max(axis=1)
        if known is not None:
            to_known = (vectors[block] @ known.T).max(axis=1, initial=-1)
            to_denser[block] = np.maximum(to_denser[block], to_known)
    return np.argsort(to_denser - density, kind="stable")


def name_order(order: Integers, vectors: Floats, names: Floats) -> Integers:
    """`order`, rearranged so that the labels take turns, each with the rows nearest its name."""
    nearest, seen = (vectors @ names.T).argmax(axis=1), Counter[int]()
    turns = []
    for label in nearest[order].tolist():
        turns.append(seen[label])
        seen[label] += 1
    return order[np.argsort(turns, kind="stable")]


def picking_order(vectors: Floats, names: Floats) -> Integers:
    """Picks that cover the pool and picks that cover the labels, in turn."""
    covering = covering_order(vectors)
    places = np.minimum(np.argsort(covering), np.argsort(name_order(covering, vectors, names)))
    return covering[np.argsort(places[covering], kind="stable")]
