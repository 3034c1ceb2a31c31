"""Which rows are written, and in what order: ranked, for review, or as a random sample."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import nsmallest

import numpy as np

from patsynth.results.sorted_rows import SortedRow
from patsynth.results.sorting import Sorting
from patsynth.results.spool import spooling
from patsynth.suggest.queue import ReviewQueue, ScoredPatents
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_train.review import lot

# Without its project, a model knows its labelled patents only by this likeness.
ALREADY_LABELLED = 0.99


def ranked(rows: Iterable[SortedRow], sorting: Sorting) -> Iterator[SortedRow]:
    """Yield the rows, the likeliest to be relevant first."""
    label = sorting.sorter.model.screening.label
    with spooling() as spool:
        ranks = []
        for row in rows:
            spool.append(row)
            scores = row.prediction.scores
            ranks.append(scores.get(label, -1) if label else max(scores.values(), default=-1))
        yield from map(spool.__getitem__, np.argsort(-np.array(ranks), kind="stable").tolist())


def _open_rows(rows: Iterable[SortedRow], sorting: Sorting) -> Iterator[SortedRow]:
    """Yield the row that stands for each family that is neither decided nor held out."""
    decisions, is_any_left = sorting.sorter.decisions, False
    open_families = set(decisions.table.family[decisions.is_open()].tolist())
    offered = {rows[0] for family, rows in sorting.families.items() if family in open_families}
    for row in rows:
        closest = None if sorting.sorter.has_decisions else row.prediction.closest
        is_labelled = closest and closest.similarity >= ALREADY_LABELLED
        if row.position in offered and row.prediction.scores and not is_labelled:
            is_any_left = True
            yield row
    if not is_any_left:
        raise InputError(
            "Nothing is left to review: every patent of this file is decided, held out or has no "
            "text. Name another export."
        )


def random_sample(rows: Iterable[SortedRow], sorting: Sorting, count: int) -> list[SortedRow]:
    drawn = nsmallest(count, _open_rows(rows, sorting), key=lambda row: lot(row.document))
    return [replace(each, picked=Picked.RANDOM) for each in drawn]


def to_review(rows: Iterable[SortedRow], sorting: Sorting, count: int) -> list[SortedRow]:
    """The rows that the review queue picks by the model's scores."""
    sorter = sorting.sorter
    model = sorter.model
    screening = (
        sorter.params.screening if sorter.params and sorter.has_decisions else model.screening
    )
    with spooling() as spool:
        facts = []
        for row in _open_rows(rows, sorting):
            spool.append(row)
            scores = np.array([row.prediction.scores[label] for label in model.labels], np.float32)
            facts.append((scores, row.prediction.off_topic, lot(row.document)))
        scores, off_topic, lots = map(np.array, zip(*facts, strict=True))
        patents = ScoredPatents(
            taxonomy=model.taxonomy,
            scores=scores,
            relevance=screening.relevance(scores, model.taxonomy),
            off_topic=off_topic,
            lots=lots,
            embeddings=lambda some: model.embed([spool[x].document.text for x in some.tolist()]),
        )
        picks = ReviewQueue(sorter.decisions, screening).picks(patents, count, model.topic.known)
        if screening.recall and not _holds_whole_pool(sorting):
            picks = [(position, Picked.DOUBT) for position, _ in picks]
            note(
                "Warning: this file's undecided patents are not just the project's, so reading "
                "these does not advance the stopping rule. For that, use `patsynth review`, or one "
                "file that holds all of the project's export."
            )
        return [replace(spool[position], picked=how) for position, how in picks]


def _holds_whole_pool(sorting: Sorting) -> bool:
    """Whether the file's undecided families are exactly those of the project."""
    table = sorting.sorter.decisions.table
    families = table.family[sorting.sorter.decisions.is_open()].tolist()
    # A family is known by its first row, and the project's files were joined first.
    return all(family in sorting.families and table.files_of(family) for family in families)
