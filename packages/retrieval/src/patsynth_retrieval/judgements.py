"""Judgements matched to the project's patents, whichever way their numbers are spelled."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from patsynth_core.documents import Document
from patsynth_readers.numbers import Number, parse_number
from patsynth_retrieval.judgement_file import Judgement


@dataclass(frozen=True)
class Judged:
    """The `grades` by row of query and document. `unmatched` judgements name `unknown` ids."""

    grades: dict[int, dict[int, float]]
    unknown: list[str]
    unmatched: int

    def matrix(self, queries: Sequence[int], documents: int, *, binary: bool) -> sparse.csr_matrix:
        """The grades as a matrix, by document and query."""
        matrix = sparse.dok_matrix((documents, len(queries)), dtype=np.float32)
        for column, query in enumerate(queries):
            for row, grade in self.grades[query].items():
                matrix[row, column] = grade > 0 if binary else grade
        return matrix.tocsr()


def match(judgements: Sequence[Judgement], patents: Sequence[Document]) -> Judged:
    """Match judgements to patents. A pair that is judged twice takes its higher grade."""
    find, unmatched = _finder(patents), 0
    grades: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for each in judgements:
        query, document = find(each.query), find(each.document)
        if query is None or document is None:
            unmatched += 1
        else:
            grades[query][document] = max(each.grade, grades[query].get(document, 0))
    named = dict.fromkeys(name for each in judgements for name in (each.query, each.document))
    return Judged(dict(grades), [name for name in named if find(name) is None], unmatched)


def _finder(patents: Sequence[Document]) -> Callable[[str], int | None]:
    row_of = {patent.id: row for row, patent in enumerate(patents)}
    by_serial: defaultdict[str, list[tuple[int, Number]]] = defaultdict(list)
    for row, patent in enumerate(patents):
        number = parse_number(patent.id)
        by_serial[number.serial].append((row, number))

    @cache
    def find(name: str) -> int | None:
        if name in row_of:
            return row_of[name]
        number = parse_number(name)
        rows = [row for row, own in by_serial.get(number.serial, ()) if _agree(number, own)]
        return rows[0] if len(rows) == 1 else None

    return find


def _agree(one: Number, other: Number) -> bool:
    """A publication number may leave out its country or kind, but may not name another."""
    if not one.is_publication:
        return one == other
    parts = ({one.country, other.country}, {one.kind, other.kind})
    return all(len(each - {""}) < 2 for each in parts)
