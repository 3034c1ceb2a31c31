"""How unsure a classifier is, and the patents most worth labelling next."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from patsynth_core.arrays import Bools, Floats, Integers
from patsynth_core.documents import Document, Picked
from patsynth_core.memo import stable_seed
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.neighbours import nearest

CANDIDATES_PER_PICK, CANDIDATES = 20, (2000, 5000)
# Every second pick is a random one until so many can test the classifier, then every fourth.
FIRST_FAIR = 10
OFF_TOPIC_EVERY = 10
# After so many, a label without an example is probably not in the export.
DECISIONS_PER_LABEL = 2


def doubt(scores: Floats) -> Floats:
    """The entropy of each patent's scores, summed over the labels."""
    both = np.stack([scores, 1 - scores])
    return np.asarray(-(both * np.log(np.maximum(both, 1e-30))).sum(axis=(0, -1)))


def hardest(doubts: Floats, share: float) -> Bools:
    """Marks the `share` of the patents that the classifier is least sure of."""
    chosen = np.zeros(len(doubts), dtype=bool)
    chosen[np.argsort(-doubts, kind="stable")[: round(share * len(doubts))]] = True
    return chosen


def lot(document: Document) -> int:
    """The patent's place in a random order, which depends on its text alone."""
    return stable_seed("review", document.text)


def unseen_labels(taxonomy: Taxonomy, given: Sequence[Sequence[str]]) -> list[int]:
    """The columns of the childless labels that no decision has, while there are few decisions."""
    leaves, seen = taxonomy.leaves, set(chain(*given))
    is_early = len(given) < DECISIONS_PER_LABEL * len(leaves)
    return [taxonomy.column[label] for label in leaves if is_early and label not in seen]


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """Undecided patents, one of each family.

    `likeliest` is the column of each one's likeliest childless label, and `sureness` its score.
    """

    lots: Integers
    doubts: Floats
    likeliest: Integers
    sureness: Floats
    off_topic: Bools
    embeddings: Callable[[Integers], Floats]


def pick(
    candidates: Candidates,
    count: int,
    *,
    known: Floats,
    fair: int,
    unseen: Collection[int],
    after: int = 0,
) -> list[tuple[int, str]]:
    """Pick rows to label: doubtful ones to train the classifier, mixed with random ones to test it.

    `known` has the embeddings of the labelled patents, and `fair` counts the fair ones among them.
    The labels in the columns `unseen` have no example yet, and are looked for first. `after` counts
    the picks that were taken before, so that the mixture holds if they are taken one at a time.
    """
    count, places = min(count, len(candidates.lots)), list[int]()
    for place in range(count):
        if (after + place) % (2 if fair + len(places) < FIRST_FAIR else 4) == 1:
            places.append(place)
    drawn = np.argsort(candidates.lots, kind="stable")[: len(places)].tolist()
    useful, unlike = _most_useful(candidates, count, drawn, known, unseen)
    for number, row in enumerate(unlike):
        useful.insert(number * OFF_TOPIC_EVERY + (-1 - after) % OFF_TOPIC_EVERY, row)
    picks: list[tuple[int, str]] = [(row, Picked.DOUBT) for row in useful]
    for place, row in zip(places, drawn, strict=True):
        picks.insert(place, (row, Picked.RANDOM))
    return picks


def _most_useful(
    candidates: Candidates, count: int, drawn: list[int], known: Floats, unseen: Collection[int]
) -> tuple[list[int], list[int]]:
    """Pick doubtful rows, and a few off-topic ones, which may be of a field without labels yet."""
    is_free = np.ones(len(candidates.lots), dtype=bool)
    is_free[drawn], count = False, count - len(drawn)
    on_topic, off_topic = is_free & ~candidates.off_topic, is_free & candidates.off_topic
    first = list(islice(_first_examples(candidates, on_topic, unseen, drawn), count))
    on_topic[first] = False
    known = np.vstack([known, candidates.embeddings(np.array(first))]) if first else known
    unlike = max(count // OFF_TOPIC_EVERY, count - len(first) - int(on_topic.sum()))
    unlike = min(unlike, count - len(first), int(off_topic.sum()))
    doubtful = _spread(candidates, on_topic, candidates.doubts, known, count - len(first) - unlike)
    return first + doubtful, _spread(candidates, off_topic, None, known, unlike)


def _first_examples(
    candidates: Candidates, is_free: Bools, unseen: Collection[int], drawn: list[int]
) -> Iterator[int]:
    """The surest patent of each label without an example, the commonest labels first."""
    wanted = list(set(unseen) - set(candidates.likeliest[drawn].tolist()))
    rows = np.flatnonzero(is_free & np.isin(candidates.likeliest, wanted))
    rows = rows[np.argsort(-candidates.sureness[rows], kind="stable")]
    _, surest, sizes = np.unique(candidates.likeliest[rows], return_index=True, return_counts=True)
    yield from rows[surest[np.argsort(-sizes, kind="stable")]].tolist()


def _spread(
    candidates: Candidates, among: Bools, doubts: Floats | None, known: Floats, count: int
) -> list[int]:
    if not (count and among.any()):
        return []
    rows = np.flatnonzero(among)
    order = candidates.lots[rows] if doubts is None else -doubts[rows]
    most = max(count, np.clip(CANDIDATES_PER_PICK * count, *CANDIDATES))
    rows = rows[np.argsort(order, kind="stable")[:most]]
    weights = np.ones(len(rows)) if doubts is None else doubts[rows]
    return list(rows[choose(candidates.embeddings(rows), weights, known, count)].tolist())


def choose(embeddings: Floats, doubts: Floats, known: Floats, count: int) -> list[int]:
    """Pick the rows that bring the doubtful patents, taken together, closest to a labelled one.

    This is greedy facility location. Picking by doubt alone spends the labels on lookalikes.
    """
    similarity = embeddings @ embeddings.T
    covered = nearest(embeddings, known, 1)[1][:, 0]
    gains = np.maximum(similarity - covered, 0) @ doubts.astype(np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(embeddings))):
        picks.append(int(gains.argmax()))
        closer = np.flatnonzero(similarity[picks[-1]] > covered)
        now = similarity[picks[-1], closer]
        lost = np.clip(similarity[:, closer], covered[closer], now) - covered[closer]
        gains -= lost @ doubts[closer]
        gains[picks[-1]] = -np.inf
        covered[closer] = now
    return picks
