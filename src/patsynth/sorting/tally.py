"""Sorted rows, kept without their text until all are seen and can be joined into families."""

import sys
from array import array
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from patsynth.project.applicant_aliases import Aliases
from patsynth.project.decisions.following import Relabelled
from patsynth.project.decisions.log import Mention
from patsynth.sorting.census import CERTAIN, Census, Family
from patsynth.sorting.opening import Sorter
from patsynth.sorting.sorted_rows import Decider, SortedRow
from patsynth_core.arrays import Floats, Integers
from patsynth_readers import Row, RowStream
from patsynth_readers.numbers import parse_number

NO_ESTIMATES = (
    "This model gives no estimates, which takes a run with labelled patents. Only the numbers "
    "listed are shown, and they may be far from the true ones."
)
EDITED_LABELS = (
    "Labels that were added, merged or moved since the last `patsynth run` have no estimate."
)
SHORTEST_SERIAL = 5


class Tally:
    """`rows` has each row as a family of its own, with its applicants as spelled."""

    def __init__(self, stream: RowStream, sorter: Sorter, aliases: Aliases) -> None:
        self.rows: list[Family] = []
        self._fields, self._sorter, self._aliases = stream.fields, sorter, aliases
        self._chances, self._linked_rows, self._links = array("H"), array("q"), array("q")
        self._shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._has_families = False

    def add(self, each: SortedRow) -> None:
        document, position = each.document, len(self.rows)
        self._chances.frombytes(self._chances_of(each).tobytes())
        for key in self._keys(each.row):
            self._linked_rows.append(position)
            self._links.append(hash(key))
        names = tuple(map(sys.intern, document.applicants))
        labels = self._shared.setdefault(each.labels, each.labels)
        decider = None if each.status == "no text" else each.decided_by
        self.rows.append(Family(position, document.id, document.year, names, labels, decider))

    def _chances_of(self, each: SortedRow) -> Integers:
        """The classifier's also where an LLM was asked, whose answers have no probability."""
        taxonomy = self._sorter.taxonomy
        scores = self._sorter.model.scores_to_count(each.document) or each.prediction.scores
        scores = {} if each.prediction.off_topic else scores
        chances = np.array([scores.get(label, 0) for label in taxonomy.ids]) * CERTAIN
        chances = chances.round().clip(max=CERTAIN - 1).astype(np.uint16)
        if each.decision is not None:
            unasked = self._unasked(each.row)
            chances[[label not in unasked for label in taxonomy.ids]] = 0
            chances[[taxonomy.column[label] for label in each.decision]] = CERTAIN
        return np.asarray(chances)

    def _unasked(self, row: Row) -> tuple[str, ...]:
        """The labels that are newer than the decision on this row."""
        history, identity = self._sorter.history, self._fields.identity(row.number, row.cells)
        patent = Mention(row.document, bool(identity.id), identity.certain)
        standing = history.find(patent) if history else None
        return history.unasked(standing) if history and standing else ()

    def _keys(self, row: Row) -> list[object]:
        """What the row shares with the other rows of its patent, and of its family."""
        number, cells, document = row
        identity, relatives = self._fields.identity(number, cells), self._fields.relatives(*row[:2])
        self._has_families |= bool(document.family or relatives)
        keys: list[object] = [("family", document.family)] if document.family else []
        keys += (x for x in map(parse_number, relatives) if len(x.serial) >= SHORTEST_SERIAL)
        if identity.id:
            own = parse_number(identity.id)
            keys.append(own if own.is_publication and identity.certain else (own, document.text))
        elif document.abstract or document.claim:
            keys.append(document.text)
        return keys

    def _family_numbers(self) -> Integers:
        """By row, counting from 0 in the order of the file."""
        keys, links = np.unique(np.frombuffer(self._links, dtype=np.int64), return_inverse=True)
        ends = np.frombuffer(self._linked_rows, dtype=np.int64), len(self.rows) + links
        size = len(self.rows) + len(keys)
        graph = coo_array((np.ones(len(links), dtype=bool), ends), shape=(size, size))
        return np.asarray(connected_components(graph, directed=False)[1][: len(self.rows)])

    def census(self) -> Census:
        taxonomy, family_of = self._sorter.taxonomy, self._family_numbers()
        applicant_of = self._aliases.join(Counter(x for row in self.rows for x in row.applicants))
        chances = np.frombuffer(self._chances, dtype=np.uint16).reshape(-1, len(taxonomy))
        groups: dict[int, list[Family]] = {}
        for row, number in zip(self.rows, family_of.tolist(), strict=True):
            groups.setdefault(number, []).append(row)
        errors, caveat = _errors(self._sorter)
        return Census(
            taxonomy=taxonomy,
            families=[self._joined(groups[x], chances, applicant_of) for x in range(len(groups))],
            family_of=family_of,
            chances=chances,
            errors=errors,
            applicant_of=applicant_of,
            has_families=self._has_families,
            caveat=caveat,
        )

    def _joined(self, rows: list[Family], chances: Integers, names: dict[str, str]) -> Family:
        """People's decisions stand for the whole family. Else its members' scores are averaged."""
        applicants = tuple(dict.fromkeys(names[x] for row in rows for x in row.applicants))
        if len(rows) == 1 and applicants == rows[0].applicants:
            return rows[0]
        decided = [row for row in rows if row.decided_by is Decider.PERSON]
        voters = decided or [row for row in rows if row.decided_by] or rows
        first, theirs = voters[0], chances[[row.row for row in voters]]
        chances[first.row] = theirs.max(axis=0) if decided else theirs.mean(axis=0).round()
        return replace(
            first,
            year=min((row.year for row in rows if row.year), default=None),
            applicants=applicants,
            labels=self._sorter.taxonomy.with_ancestors(x for row in voters for x in row.labels),
        )


def _errors(sorter: Sorter) -> tuple[Floats, str]:
    """Each of today's labels' `curve_errors`, and why some have none."""
    model, errors = sorter.model, np.full((len(sorter.taxonomy), 3), np.nan)
    if model.decision.errors is None:
        return errors, NO_ESTIMATES
    for column, label in enumerate(model.labels):
        trained = model.trained_as(label) if isinstance(model, Relabelled) else column
        if trained is not None:
            errors[sorter.taxonomy.column[label]] = model.decision.errors[trained]
    return errors, EDITED_LABELS if np.isnan(errors).any() else ""
