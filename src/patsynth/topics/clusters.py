"""Clusters of patents by their embeddings and words, in two levels."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import ClusterError, kmeans2
from scipy.sparse.linalg import svds

from patsynth_core.arrays import Bools, Floats, Integers, unit_rows
from patsynth_core.documents import Document
from patsynth_core.words import count_all, idf_of, tf_idf
from patsynth_train.neighbours import smoothed

MOST_BY_DEFAULT, WORD_DIMENSIONS, WORD_WEIGHT = 40, 100, 0.5
NEIGHBOURS, NEIGHBOUR_SHARE, PULL_TO_ALL = 10, 0.7, 10
# A cluster is noise if it is this much less like the rest than the usual cluster is.
FAR, FEWEST_TO_COMPARE = 0.75, 3


def usual_count(patents: int) -> int:
    """The number of clusters where none is asked for: 20 for 1,000 patents."""
    return int(np.clip(round((patents / 2.5) ** 0.5), 2, MOST_BY_DEFAULT))


def cluster_space(patents: Sequence[Document], embeddings: Floats) -> Floats:
    """The vectors to cluster: embeddings and reduced TF-IDF, moved toward their neighbours."""
    counts = count_all(each.text for each in patents)[1]
    languages = np.unique([each.language for each in patents], return_inverse=True)[1]
    counts = counts[:, counts.getnnz(axis=0) > 1]
    space = _centred(embeddings, languages)
    if (dimensions := min(WORD_DIMENSIONS, min(counts.shape) // 4)) > 1:
        left, sizes, _ = svds(tf_idf(counts, idf_of(counts), sublinear=True), dimensions, rng=0)
        words = _centred(unit_rows(left * sizes), languages)
        space = unit_rows(np.hstack([space, WORD_WEIGHT * words]))
    for _ in range(2):
        space = smoothed(space, space, NEIGHBOURS, NEIGHBOUR_SHARE)
    return space


def _centred(vectors: Floats, languages: Integers) -> Floats:
    """Take away the mean of each patent's language, which would otherwise make a cluster."""
    sizes = np.bincount(languages)[:, None]
    means = (_sums(vectors, languages) + PULL_TO_ALL * vectors.mean(axis=0)) / (sizes + PULL_TO_ALL)
    return unit_rows(vectors - means[languages])


def centres_of(vectors: Floats, cluster_of: Integers) -> Floats:
    """Each cluster's direction, as a unit vector."""
    return unit_rows(_sums(vectors, cluster_of))


def _sums(vectors: Floats, cluster_of: Integers) -> Floats:
    members = sparse.csr_matrix((np.ones(len(vectors)), (cluster_of, np.arange(len(vectors)))))
    return np.asarray(members @ vectors, dtype=np.float32)


def leaf_clusters(space: Floats, count: int) -> Integers:
    """Ward's clusters, numbered from the largest. K-means refines them unless that empties one."""
    found = first = _ward_clusters(space, count)
    with suppress(ClusterError):
        means = _sums(space, first) / np.bincount(first)[:, None].astype(np.float32)
        found = kmeans2(space, means, minit="matrix", missing="raise")[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found])


def parent_clusters(centres: Floats) -> Integers:
    """Group some clusters under about the square root of their number."""
    return _ward_clusters(centres, round(len(centres) ** 0.5))


def _ward_clusters(vectors: Floats, count: int) -> Integers:
    found = fcluster(ward(vectors), count, "maxclust") if count > 1 else np.ones(len(vectors))
    return np.unique(found, return_inverse=True)[1]


def far_from_the_rest(embeddings: Floats, cluster_of: Integers) -> Bools:
    """Mark the clusters whose patents are much less like all others than is usual."""
    sums, sizes = _sums(embeddings, cluster_of), np.bincount(cluster_of)
    if len(sizes) < FEWEST_TO_COMPARE:
        return np.zeros(len(sizes), dtype=bool)
    likeness = (sums * (sums.sum(axis=0) - sums)).sum(axis=1) / (sizes * (sizes.sum() - sizes))
    return np.asarray(likeness < FAR * np.median(likeness))
