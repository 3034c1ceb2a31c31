"""A sorted file as families, which can be counted by label, year, applicant, country and status."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from patsynth.results.counts import (
    APPLICANT_EFFECT,
    CERTAIN,
    Count,
    corrected_total,
    counts_of,
    shifted_to,
    sums_of,
)
from patsynth.results.delivery import CHANGES
from patsynth.results.families import Family, YearBasis
from patsynth_core.arrays import Floats, Integers
from patsynth_core.taxonomy import Taxonomy

CELLS_AT_ONCE = 200_000
MOST_CITED = 10


@dataclass(frozen=True, kw_only=True)
class Census:
    """The families of a sorted file, ready to be counted.

    `chances` has a line for each family, in parts of `CERTAIN`, and `errors` one for each label,
    as `counts_of` takes them. `sampled` has the totals that rest on a fair sample, by label and
    under None for any label. A census that was narrowed has none.
    """

    taxonomy: Taxonomy
    families: Sequence[Family]
    chances: Integers
    errors: Floats
    sampled: dict[str | None, Count]
    basis: YearBasis
    unit: str

    def corrected(self, errors: dict[str | None, Floats], answered: Integers) -> "Census":
        """Estimate the labels that a fair sample has `errors` for.

        Parts are counted by the `answered` chances, which are shifted to add up to those totals.
        """
        chances, curves = answered.copy(), self.errors.copy()
        totals = np.zeros((3, len(self.taxonomy)))
        columns = {x: self.taxonomy.column[x] for x in errors if x is not None}
        for label, column in columns.items():
            totals[:, column] = corrected_total(self.chances[:, column], errors[label])
        totals = self.taxonomy.imply_parents(totals)
        found: dict[str | None, Any] = {label: totals[:, at] for label, at in columns.items()}
        for label, column in columns.items():
            chances[:, column] = shifted_to(chances[:, column], totals[0, column])
            # The correction's own error moves the log odds of all patents alike.
            noise = sums_of(chances[:, [column]] / CERTAIN)[3, 0]
            spread = np.ptp(totals[:, column]) / 4 / max(noise, 1)
            curves[column] = 0, 0, max(spread**2 - 1 / max(noise, 1), 1 / len(errors[label]))
        if None in errors:
            of_any = corrected_total(self.chances.max(axis=1), errors[None])
            found[None] = np.maximum(of_any, totals.max(axis=1))
        listed = Counter[str | None](x for each in self.families for x in each.labels)
        listed[None] = self.listed(self.everyone)
        sampled = {
            label: Count(listed[label], *map(round, figures)) for label, figures in found.items()
        }
        return replace(self, chances=chances, errors=curves, sampled=sampled)

    def narrowed(self, members: Sequence[int]) -> "Census":
        families = [self.families[each] for each in members]
        return replace(self, families=families, chances=self.chances[list(members)], sampled={})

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
        """How many of the families at these positions have each label, by the model's intervals."""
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

    def listed(self, members: Iterable[int]) -> int:
        """How many of these families were given any label."""
        return sum(bool(self.families[each].labels) for each in members)

    @cached_property
    def everyone(self) -> Integers:
        return np.arange(len(self.families))

    @cached_property
    def totals(self) -> dict[str, Count]:
        """The query that narrows a file may well name an applicant, so those are as wide."""
        own = self.count(self.everyone, effect=0 if self.sampled else APPLICANT_EFFECT)
        return {label: self.sampled.get(label, count) for label, count in own.items()}

    def leading(self, counts: dict[str, Count]) -> list[str]:
        """The labels that occur, the largest first. Parents are among them."""
        found = (label for label, count in counts.items() if count.size or count.listed)
        return sorted(found, key=lambda label: -counts[label].size)

    def _grouped(self, keys: Callable[[Family], Iterable[Any]]) -> dict[Any, Integers]:
        """The positions of each key's families, the key with the most labelled ones first."""
        groups: dict[Any, list[int]] = {}
        for position, family in enumerate(self.families):
            for key in filter(None, keys(family)):
                groups.setdefault(key, []).append(position)
        order = sorted(groups, key=lambda x: (-self.listed(groups[x]), -len(groups[x]), x))
        return {key: np.array(groups[key]) for key in order}

    @cached_property
    def years(self) -> dict[int, Integers]:
        """The positions of each year's families, from the first year to the last."""
        return dict(sorted(self._grouped(lambda each: [each.year]).items()))

    def year_name(self, year: int) -> int | str:
        return f"{year} (incomplete)" if self.basis.is_incomplete(year) else year

    @cached_property
    def applicants(self) -> dict[str, Integers]:
        return self._grouped(lambda each: each.applicants)

    @cached_property
    def origins(self) -> dict[str, Integers]:
        return self._grouped(lambda each: each.origins)

    @cached_property
    def offices(self) -> dict[str, Integers]:
        return self._grouped(lambda each: each.offices)

    @cached_property
    def statuses(self) -> dict[str, Integers]:
        groups = self._grouped(lambda each: [each.status])
        return groups if groups.keys() - {"unknown"} else {}

    @cached_property
    def most_cited(self) -> list[Family]:
        cited = (each for each in self.families if each.labels and each.citations)
        return sorted(cited, key=lambda each: -(each.citations or 0))[:MOST_CITED]

    def listed_by_year(self, members: Iterable[int]) -> Counter[int]:
        families = (self.families[each] for each in members)
        return Counter(each.year for each in families if each.labels and each.year)

    def changes(self, keys: Callable[[Family], Iterable[str]]) -> dict[str, list[int]]:
        """For each key, how many of its families had each of the `CHANGES`. The most come first."""
        counts: dict[str, list[int]] = {}
        for family in self.families:
            for key in keys(family) if family.change else ():
                counts.setdefault(key, [0] * len(CHANGES))[CHANGES.index(family.change)] += 1
        return dict(sorted(counts.items(), key=lambda each: (-sum(each[1]), each[0])))

    def change_tables(self) -> dict[str, dict[str, list[int]]]:
        """The `changes` by label and by applicant, where there are any."""
        tables = {
            "label": self.changes(lambda x: [self.names[y] for y in x.labels] or ["No label"]),
            "applicant": self.changes(lambda each: each.applicants),
        }
        return {heading: counts for heading, counts in tables.items() if counts}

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

    @cached_property
    def names(self) -> dict[str, str]:
        """Each label's name in a chart, where a parent stands among its sub-labels."""
        leaves = set(self.taxonomy.leaves)
        return {x: name + " (all)" * (x not in leaves) for x, name in self.taxonomy.titles.items()}
