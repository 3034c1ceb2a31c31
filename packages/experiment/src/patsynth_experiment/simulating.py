"""Screening replayed on patents whose labels are all known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.label_names import says_something
from patsynth_core.taxonomy import Taxonomy
from patsynth_eval.stopping import SIGNIFICANCE, p_value
from patsynth_train.ranker import Ranker
from patsynth_train.settings import ScreeningSettings

# The classifier learns again after each patent at first, and later after this share of those read.
REFIT_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class Read:
    """`stop` says whether the rule allows stopping after this patent."""

    id: str
    relevant: bool
    stop: bool


def simulate(
    patents: Sequence[Document],
    taxonomy: Taxonomy,
    screening: ScreeningSettings,
    embed: Embed,
    seed: int,
) -> Iterator[Read]:
    """All patents, the likeliest first. A patent's labels are seen only once it is read.

    If the labels' names say nothing, the order is random until a relevant patent turns up.
    Patents without text come last.
    """
    columns, recall = screening.columns(taxonomy), screening.recall or 0.95
    patents = [patents[row] for row in np.random.default_rng(seed).permutation(len(patents))]
    ranker = Ranker(taxonomy, patents, embed)
    features, unread = ranker.features(patents), np.arange(len(patents))
    has_text = np.array([bool(each.text) for each in patents])
    has_lead = any(says_something(taxonomy.labels[column]) for column in columns)
    read: list[Document] = []
    found: list[bool] = []
    while len(unread):
        if has_lead or any(found):
            scores = ranker.fit(read).outputs_of(features[unread])[0][:, columns].max(axis=1)
            unread = unread[np.argsort(np.where(has_text[unread], -scores, np.inf), kind="stable")]
        batch, unread = np.split(unread, [max(1, int(REFIT_SHARE * len(read)))])
        for patent in (patents[row] for row in batch):
            read.append(patent)
            found.append(screening.is_relevant(taxonomy.with_ancestors(patent.labels)))
            chance = p_value(found, len(patents) - len(read), recall)
            yield Read(patent.id, found[-1], chance < SIGNIFICANCE)
