"""The counts of a sorted file, as the terminal shows them."""

from rich import box
from rich.console import Console
from rich.table import Table

from patsynth.results.census import Census
from patsynth.results.counts import Count
from patsynth.results.sorting import Sorting
from patsynth_core.arrays import Integers

LATEST_YEARS, TOP_APPLICANTS, TOP_LABELS = 15, 10, 3
LOG_WIDTH = 110
HOW_TO_READ = (
    "Listed: given the label. Estimate: how many truly have it, allowing for the model's errors."
)
INCOMPLETE = "Incomplete: patents are published some 18 months after filing, so more will appear."


def show_counts(sorting: Sorting, *, stderr: bool) -> None:
    """Print the counts by label, year and applicant."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = LOG_WIDTH
    census = sorting.census
    console.print("\n".join(sorting.facts()))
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
