"""A cluster of patents that no label of the taxonomy covers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patsynth.topics.clusters import centres_of, leaf_clusters, usual_count
from patsynth.topics.phrases import KeyPhrases, name_from
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.label_names import says_something
from patsynth_core.queries.labels import label_hits
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.training_set import label_names

FEWEST_PATENTS, MOST_PATENTS, SMALLEST_GAP, FEWEST_REFUSED = 50, 1000, 8, 3
# A cluster is far from the labels below this share of how near the well covered ones are.
FAR, WELL_COVERED = 0.55, 0.9


@dataclass(frozen=True)
class Gap:
    name: str
    query: str
    share: float

    def sentence(self) -> str:
        search = f" To see them, search for: {self.query}" if self.query else ""
        return (
            f"No label seems to cover a cluster of about {max(self.share, 0.01):.0%} of the "
            f"patents ({self.name}). It may be noise, or need a label.{search}"
        )


def largest_gap(
    pool: Sequence[Document], labelled: Sequence[Document], taxonomy: Taxonomy, embed: Embed
) -> Gap | None:
    """Find a cluster whose patents people gave no label, or that is unlike every label's name.

    A cluster is covered if half of its decided patents have a label, or half of all match a query.
    """
    if len(pool) < FEWEST_PATENTS:
        return None
    pool = pool[:: -(-len(pool) // MOST_PATENTS)]
    embeddings = embed([each.text for each in pool])
    cluster_of = leaf_clusters(embeddings, usual_count(len(pool)))
    centres, sizes = centres_of(embeddings, cluster_of), np.bincount(cluster_of)
    having, refused = np.zeros((2, len(centres)))
    if decided := [each for each in labelled if each.labels or not each.unasked][-MOST_PATENTS:]:
        nearest = (embed([each.text for each in decided]) @ centres.T).argmax(axis=1)
        has_label = np.array([bool(each.labels) for each in decided])
        np.add.at(having, nearest, has_label)
        np.add.at(refused, nearest, ~has_label)
    is_gap = refused >= FEWEST_REFUSED
    if 2 * sum(map(says_something, taxonomy)) > len(taxonomy):
        nearness = (centres @ embed([each.text for each in label_names(taxonomy)]).T).max(axis=1)
        is_gap |= nearness < FAR * np.quantile(nearness, WELL_COVERED)
    is_gap &= (sizes >= SMALLEST_GAP) & ((having == 0) | (having < refused))
    for cluster in np.flatnonzero(is_gap):
        members = cluster_of == cluster
        own = [pool[row] for row in np.flatnonzero(members).tolist()]
        if label_hits(taxonomy, own).any(axis=1).mean() < 0.5:
            phrases = KeyPhrases(pool, embeddings, embed)
            scores = phrases.ranked(members)
            return Gap(name_from(scores), phrases.query(scores, members), float(members.mean()))
    return None
