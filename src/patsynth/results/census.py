"""A sorted file as families, which can be counted by label, year and applicant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from patsynth.results.counts import APPLICANT_EFFECT, Count, counts_of, sums_of
from patsynth.results.sorted_rows import Decider
from patsynth_core.arrays import Floats, Integers
from patsynth_core.taxonomy import Taxonomy

# Scores have four decimals, so two bytes hold one exactly.
CERTAIN = 10_000
CELLS_AT_ONCE = 200_000
# Patents are published 18 months after filing, and reach the databases later still.
INCOMPLETE_YEARS = 2


@dataclass(frozen=True, slots=True)
class Family:
    """The rows of one family. The one at position `row` stands for it, and is first in `ids`."""

    row: int
    ids: tuple[str, ...]
    year: int | None
    applicants: tuple[str, ...]
    labels: tuple[str, ...]
    decided_by: Decider | None


@dataclass(frozen=True, kw_only=True)
class Census:
    """The families of a sorted file, ready to be counted.

    `chances` has a line for each family, in parts of `CERTAIN`, and `errors` one for each label.
    `caveat` says why labels have no estimate, if some have none.
    """

    taxonomy: Taxonomy
    families: Sequence[Family]
    chances: Integers
    errors: Floats
    has_families: bool
    caveat: str

    @property
    def unit(self) -> str:
        return "families" if self.has_families else "patents"

    @property
    def has_estimates(self) -> bool:
        return not np.isnan(self.errors).all()

    @cached_property
    def _label_sets(self) -> tuple[Integers, list[list[int]]]:
        """Each family's set of labels by number, and the columns of each set."""
        sets: dict[tuple[str, ...], int] = {}
        numbers = [sets.setdefault(each.labels, len(sets)) for each in self.families]
        columns = [[self.taxonomy.column[label] for label in each] for each in sets]
        return np.array(numbers, dtype=np.intp), columns

    def count(
        self, members: Integers, labels: Sequence[str] | None = None, effect: float = 0
    ) -> dict[str, Count]:
        """How many of the families at these positions have each label."""
        labels = self.taxonomy.ids if labels is None else labels
        columns = [self.taxonomy.column[label] for label in labels]
        (numbers, sets), listed = self._label_sets, np.zeros(len(self.taxonomy), dtype=int)
        for number, times in zip(*np.unique(numbers[members], return_counts=True), strict=True):
            listed[sets[number]] += times
        pieces = np.array_split(members, 1 + len(members) * len(labels) // CELLS_AT_ONCE)
        sums = np.sum([sums_of(self.chances[x][:, columns] / CERTAIN) for x in pieces], axis=0)
        counts = counts_of(listed[columns], sums, self.errors[columns], effect)
        return dict(zip(labels, counts, strict=True))

    def of_applicant(self, name: str, labels: Sequence[str] | None = None) -> dict[str, Count]:
        return self.count(self.applicants[name], labels, APPLICANT_EFFECT)

    def listed(self, members: Integers) -> int:
        """How many of these families were given any label."""
        return sum(bool(self.families[each].labels) for each in members)

    @cached_property
    def everyone(self) -> Integers:
        return np.arange(len(self.families))

    @cached_property
    def totals(self) -> dict[str, Count]:
        return self.count(self.everyone)

    def leading(self, counts: dict[str, Count], among: Iterable[str] | None = None) -> list[str]:
        """The labels that occur, the largest first. Parents are left out, unless `among` them."""
        labels = (x for x in (self._leaves if among is None else among) if x in counts)
        found = (x for x in labels if counts[x].size or counts[x].listed)
        return sorted(found, key=lambda label: -counts[label].size)

    @cached_property
    def _leaves(self) -> tuple[str, ...]:
        return self.taxonomy.leaves

    @cached_property
    def years(self) -> dict[int, Integers]:
        """The positions of each year's families, from the first year to the last."""
        groups: dict[int, list[int]] = {}
        for position, family in enumerate(self.families):
            if family.year:
                groups.setdefault(family.year, []).append(position)
        return {year: np.array(groups[year]) for year in sorted(groups)}

    def is_incomplete(self, year: int) -> bool:
        """Whether more patents of this year will appear. The file's latest year counts as today."""
        past = [each for each in self.years if each <= date.today().year]
        return year > max(past, default=0) - INCOMPLETE_YEARS

    @cached_property
    def applicants(self) -> dict[str, Integers]:
        """The positions of each applicant's families, those with the most labelled ones first."""
        groups: dict[str, list[int]] = {}
        for position, family in enumerate(self.families):
            for name in family.applicants:
                groups.setdefault(name, []).append(position)
        members = {name: np.array(positions) for name, positions in groups.items()}
        order = sorted(members, key=lambda x: (-self.listed(members[x]), -len(members[x]), x))
        return {name: members[name] for name in order}

    def outline(self) -> list[tuple[str, int]]:
        """Each label with its depth, below its parent, and the largest of siblings first."""
        ids = sorted(self.taxonomy.ids, key=lambda label: -self.totals[label].size)
        rank = {label: place for place, label in enumerate(ids)}

        def path(label: str | None) -> list[int]:
            return [*path(self.taxonomy[label].parent), rank[label]] if label else []

        return [(label, len(path(label)) - 1) for label in sorted(ids, key=path)]

    def title(self, label: str) -> str:
        """A label for a reader: its name, after its id if that is a code."""
        name = self.taxonomy[label].name
        return label if label.endswith(name) else f"{label} {name}"
