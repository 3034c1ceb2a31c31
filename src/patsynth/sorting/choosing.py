"""Which rows are written, and in what order: ranked, for review, or as a random sample."""

from collections.abc import Iterable, Iterator
from contextlib import chdir
from dataclasses import replace
from heapq import nlargest, nsmallest

import numpy as np

from patsynth.project.decisions.assembling import assemble
from patsynth.project.params import load_params
from patsynth.project.screening import best_first, family_of
from patsynth.sorting.opening import Sorter
from patsynth.sorting.sorted_rows import SortedRow
from patsynth.sorting.spool import spooling
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_train.model import uncertainty
from patsynth_train.review import Candidates, lot, pick, unseen_labels

ALREADY_LABELLED = 0.99


def _relevance(row: SortedRow, sorter: Sorter) -> float:
    scores, label = row.prediction.scores, sorter.model.screening.label
    return scores.get(label, -1) if label else max(scores.values(), default=-1)


def ranked(rows: Iterable[SortedRow], sorter: Sorter) -> Iterator[SortedRow]:
    """The likeliest to be relevant first."""
    with spooling() as spool:
        scores = []
        for row in rows:
            spool.append(row)
            scores.append(_relevance(row, sorter))
        yield from map(spool.__getitem__, np.argsort(-np.array(scores), kind="stable").tolist())


def _open_rows(rows: Iterable[SortedRow], sorter: Sorter) -> Iterator[SortedRow]:
    """One row with text of each family that nobody has judged."""
    standing = sorter.history.standing if sorter.history else []
    seen = {hash(family_of(each.patent.document)) for each in standing}
    count = 0
    for row in rows:
        family = hash(family_of(row.document))
        if row.decision is None and row.prediction.scores and family not in seen:
            seen.add(family)
            count += 1
            yield row
    if not count:
        raise InputError(
            "Nothing is left to review: every patent of this file is decided, or has no text. "
            "Name another export."
        )


def random_sample(rows: Iterable[SortedRow], sorter: Sorter, count: int) -> list[SortedRow]:
    drawn = nsmallest(count, _open_rows(rows, sorter), key=lambda row: lot(row.document))
    return [replace(each, picked=Picked.RANDOM) for each in drawn]


def to_review(rows: Iterable[SortedRow], sorter: Sorter, count: int) -> list[SortedRow]:
    choose = _likeliest if sorter.model.screening.recall else _most_telling
    return choose(_open_rows(rows, sorter), sorter, count)


def _likeliest(rows: Iterable[SortedRow], sorter: Sorter, count: int) -> list[SortedRow]:
    """They count toward the stopping rule only if they are the best of the project's whole pool."""
    families = set()

    def relevance(row: SortedRow) -> float:
        families.add(hash(family_of(row.document)))
        return _relevance(row, sorter)

    best, picked = nlargest(count, rows, key=relevance), best_first(sorter.model.screening)
    if families != _undecided_families(sorter):
        picked = Picked.DOUBT
        note(
            "Warning: this file's undecided patents are not just the project's, so reading these "
            "does not advance the stopping rule. For that, use `patsynth review`, or one file that "
            "holds all of the project's export."
        )
    return [replace(each, picked=picked) for each in best]


def _undecided_families(sorter: Sorter) -> set[int] | None:
    if not sorter.history:
        return None
    with chdir(sorter.root):
        pool = assemble(load_params().data, sorter.history).unlabelled
    decided = {family_of(each.patent.document) for each in sorter.history.standing}
    return set(map(hash, set(map(family_of, pool)) - decided))


def _most_telling(rows: Iterable[SortedRow], sorter: Sorter, count: int) -> list[SortedRow]:
    model, history = sorter.model, sorter.history
    leaves, facts = model.taxonomy.leaves, []
    with spooling() as spool:
        for row in rows:
            found = row.prediction
            if not (found.closest and found.closest.similarity >= ALREADY_LABELLED):
                spool.append(row)
                leaf = max(leaves, key=found.scores.__getitem__)
                column, score = model.taxonomy.column[leaf], found.scores[leaf]
                facts.append(
                    (lot(row.document), uncertainty(found), column, score, found.off_topic)
                )
        if not facts:
            return []
        lots, doubts, likeliest, sureness, off_topic = map(np.array, zip(*facts, strict=True))
        candidates = Candidates(
            lots=lots,
            doubts=doubts,
            likeliest=likeliest,
            sureness=sureness,
            off_topic=off_topic,
            embeddings=lambda some: model.embed([spool[x].document.text for x in some.tolist()]),
        )
        given = [x.labels or () for x in history.standing] if history else []
        picks = pick(
            candidates,
            count,
            known=model.topic.known,
            fair=model.reference.patents if model.reference else 0,
            unseen=unseen_labels(model.taxonomy, given) if history else (),
        )
        return [replace(spool[row], picked=how) for row, how in picks]
