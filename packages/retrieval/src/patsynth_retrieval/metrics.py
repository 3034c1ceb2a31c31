"""nDCG, MRR and recall for each query, as trec_eval defines them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from patsynth_core.arrays import Floats, Integers
from patsynth_retrieval.ranking import Leaders, Scores, tiles

CUTOFFS = (1, 5, 10, 20)
DEPTH = max(CUTOFFS)


@dataclass(frozen=True)
class Scored:
    """Each query's metrics. One with nothing `relevant` scores 0, and stays in the means."""

    metrics: dict[str, Floats]
    relevant: Integers

    @property
    def ndcg10(self) -> Floats:
        return self.metrics["ndcg10"]

    @property
    def nothing_relevant(self) -> int:
        return int(np.count_nonzero(self.relevant == 0))

    def means(self, *names: str) -> dict[str, float]:
        return {name: float(self.metrics[name].mean()) for name in names or self.metrics}


def score(hits: Integers, gains: Scores, judged: Integers, barred: sparse.csr_matrix) -> Scored:
    """Score the hits. Only documents in `judged`, which is sorted, can be relevant."""
    ideal, found = Leaders(len(hits), DEPTH, floor=0), np.zeros(hits.shape)
    relevant = np.zeros(len(hits), dtype=int)
    is_judged = np.isin(hits, judged)
    for tile in tiles(gains, judged, barred):
        ideal.admit(tile)
        relevant[tile.queries] += (tile.scores > 0).sum(axis=1, dtype=np.int32)
        own, some = hits[tile.queries], tile.documents
        rows, ranks = np.nonzero(is_judged[tile.queries] & (own >= some[0]) & (own <= some[-1]))
        found[tile.queries][rows, ranks] = tile.scores[rows, some.searchsorted(own[rows, ranks])]

    rank = np.arange(1, DEPTH + 1)
    dcg, best = ((each / np.log2(rank + 1)).cumsum(axis=1) for each in (found, ideal.scores))
    by_rank = {
        "ndcg": np.divide(dcg, best, out=np.zeros_like(dcg), where=best > 0),
        "mrr": np.maximum.accumulate((found > 0) / rank, axis=1),
        "recall": (found > 0).cumsum(axis=1) / np.maximum(relevant, 1)[:, None],
    }
    metrics = {f"{name}{k}": each[:, k - 1] for name, each in by_rank.items() for k in CUTOFFS}
    return Scored(metrics, relevant)
