"""The counts of a sorted file, and how the terminal shows them."""

from collections import Counter
from functools import cached_property

from rich import box
from rich.console import Console
from rich.table import Table

from patsynth.project.applicant_aliases import read_aliases, start_aliases
from patsynth.sorting.census import Census
from patsynth.sorting.counts import Count
from patsynth.sorting.opening import Sorter
from patsynth.sorting.sorted_rows import Decider, SortedRow
from patsynth.sorting.tally import Tally
from patsynth_core.arrays import Integers
from patsynth_readers import RowStream
from patsynth_train.reference import Reference

LATEST_YEARS, TOP_APPLICANTS, TOP_LABELS = 15, 10, 3
APPLICANTS_IN_ALIASES = 200
LOG_WIDTH = 110
HOW_TO_READ = (
    "Listed: given the label. Estimate: how many truly have it, allowing for the model's errors."
)
INCOMPLETE = "Incomplete: patents are published some 18 months after filing, so more will appear."


class Landscape:
    def __init__(self, rows: RowStream, sorter: Sorter) -> None:
        self.tally = Tally(rows, sorter, read_aliases())
        self.statuses: Counter[str] = Counter()
        self._model, self._predicted = sorter.model, Counter[tuple[str, ...]]()

    def add(self, row: SortedRow) -> SortedRow:
        """Count the row, and hand it on."""
        self.statuses[row.status] += 1
        self.tally.add(row)
        if row.prediction.scores and row.predicted_by is Decider.CLASSIFIER:
            self._predicted[row.prediction.labels] += 1
        return row

    def difference(self) -> str:
        """How the file differs from the patents that the accuracy was measured on, if it does."""
        model, given = self._model, Counter[str]()
        # A model whose labels were edited since was measured under their old names.
        if not (model.reference and model.reference.given.keys() == set(model.labels)):
            return ""
        for labels, count in self._predicted.items():
            given.update(dict.fromkeys(labels, count))
        found = Reference(self._predicted.total(), given, self._predicted[()])
        if not (shift := model.reference.shift(found)):
            return ""
        what = f"the label {model.taxonomy.titles[shift.label]!r}" if shift.label else "no label"
        return (
            "This file differs from the patents that the accuracy was measured on, so that figure "
            f"and the estimates may not hold. {shift.found:.0%} of it gets {what}, against "
            f"{shift.expected:.0%} of those."
        )

    @cached_property
    def census(self) -> Census:
        """To be asked for after the last row."""
        census = self.tally.census()
        leading = set(list(census.applicants)[:APPLICANTS_IN_ALIASES])
        start_aliases(each for each in census.applicant_of.items() if each[1] in leading)
        return census

    def facts(self) -> list[str]:
        """What became of the rows."""
        census, deciders = self.census, Counter(row.decided_by for row in self.tally.rows)
        fates = ", ".join(f"{count:,} {name}" for name, count in self.statuses.most_common())
        lines = [f"{self.statuses.total():,} rows: {fates}"]
        if len(census.families) < self.statuses.total():
            lines.append(f"They are {len(census.families):,} {census.unit}, each counted once.")
        if decided := deciders[Decider.PERSON]:
            lines.append(f"Decided by a person, and counted as such: {decided:,}")
        if asked := deciders[Decider.LLM]:
            lines.append(f"Model-labelled by the LLM: {asked:,}")
        return lines

    def show(self, *, stderr: bool) -> None:
        console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
        if not console.is_terminal:
            console.width = LOG_WIDTH
        census = self.census
        console.print("\n".join(self.facts()))
        if labels := census.leading(census.totals, census.taxonomy.ids):
            console.print(_label_table(census, labels))
        for line in filter(None, (census.has_estimates and labels and HOW_TO_READ, census.caveat)):
            console.print(line, soft_wrap=True)
        if census.years:
            table = _group_table(census, "Year", len(census.years) - LATEST_YEARS)
            for year, members in list(census.years.items())[-LATEST_YEARS:]:
                name = f"{year} (incomplete)" if census.is_incomplete(year) else str(year)
                table.add_row(name, *_cells(census, members, census.count(members)))
            console.print(table, INCOMPLETE)
        if census.applicants:
            table = _group_table(census, "Applicant", len(census.applicants) - TOP_APPLICANTS)
            for name, members in list(census.applicants.items())[:TOP_APPLICANTS]:
                table.add_row(_line(name), *_cells(census, members, census.of_applicant(name)))
            console.print(table)


def _label_table(census: Census, labels: list[str]) -> Table:
    figures = ["Estimate", "95% interval"] if census.has_estimates else []
    table = Table("Label", *figures, "Listed", f"Share of {census.unit}", box=box.SIMPLE_HEAD)
    for column in table.columns[1:]:
        column.justify, column.no_wrap = "right", True
    for label in labels:
        count = census.totals[label]
        estimate = [f"{count.estimate:,}" if count.interval else "", count.interval]
        share = f"{count.size / len(census.families):.1%}"
        name = _line(census.title(label))
        table.add_row(name, *estimate[: len(figures)], f"{count.listed:,}", share)
    return table


def _group_table(census: Census, heading: str, others: int) -> Table:
    last = "Largest labels" + (": estimate (95% interval), listed" if census.has_estimates else "")
    table = Table(heading, census.unit.capitalize(), "Listed", last, box=box.SIMPLE_HEAD)
    table.columns[1].justify = table.columns[2].justify = "right"
    table.caption, table.caption_justify = f"  {others:,} more" if others > 0 else None, "left"
    return table


def _cells(census: Census, members: Integers, counts: dict[str, Count]) -> list[str]:
    def figures(count: Count) -> str:
        estimate = f"{count.estimate:,} ({count.interval}), " if count.interval else ""
        return f"{estimate}{count.listed:,}"

    top = census.leading(counts)[:TOP_LABELS]
    lines = (_line(f"{census.taxonomy.titles[x]}: {figures(counts[x])}") for x in top)
    return [f"{len(members):,}", f"{census.listed(members):,}", "\n".join(lines)]


def _line(text: str) -> str:
    return "".join(filter(str.isprintable, text))
