"""The counts of a sorted file, as the terminal shows them."""

from collections.abc import Iterator

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from patsynth.project import Project
from patsynth.results.census import Census
from patsynth.results.columns import MODEL_NOW
from patsynth.results.counts import Count
from patsynth.results.delivery import CHANGES
from patsynth.results.findings import counting_notes, findings
from patsynth.results.sorting import Sorting
from patsynth_core.arrays import Integers
from patsynth_core.console import shell_words

LATEST_YEARS, TOP_APPLICANTS, TOP_LABELS = 15, 10, 3
LOG_WIDTH = 110


def show_counts(sorting: Sorting, *, stderr: bool) -> None:
    """Print the counts by label, year and applicant."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = LOG_WIDTH
    census = sorting.census
    console.print("\n".join(sorting.facts()))
    if labels := census.leading(census.totals):
        console.print(_label_table(census, labels))
    if census.years:
        table = _group_table(
            census, census.basis.name.capitalize(), len(census.years) - LATEST_YEARS
        )
        for year, members in list(census.years.items())[-LATEST_YEARS:]:
            name = str(census.year_name(year))
            table.add_row(name, *_cells(census, members, census.count(members)))
        console.print(table)
    if census.applicants:
        table = _group_table(census, "Applicant", len(census.applicants) - TOP_APPLICANTS)
        for name, members in list(census.applicants.items())[:TOP_APPLICANTS]:
            table.add_row(_line(name), *_cells(census, members, census.of_applicant(name)))
        console.print(table)
    if sorting.since:
        console.print(*_change_tables(census))
    for line in filter(None, [*findings(sorting), "", *counting_notes(sorting), *advice(sorting)]):
        console.print(_line(line), soft_wrap=True)


def advice(sorting: Sorting) -> Iterator[str]:
    """Yield what the analyst may do next. This is printed, and never put in a file."""
    if not Project.of_model(sorting.sorter.folder):
        yield "Counts have estimates only with a project's own model."
    elif next_step := sorting.sample.advice(shell_words(sorting.rows.table.source)):
        yield next_step
    elif np.isnan(sorting.census.errors).any():
        yield "For estimates of the labels that you edited, give `patsynth run`."
    if changed := [at for at in sorting.model_now if sorting.matches[at]]:
        yield (
            f"Delivered rows that today's model would label otherwise: {len(changed):,}. That "
            f"was not applied. A sorted sheet lists them all under {MODEL_NOW!r}:"
        )
        for at in changed[:TOP_APPLICANTS]:
            kept, now = ("; ".join(labels) or "none" for labels in sorting.model_now[at])
            yield _line(f"  {sorting.documents[at].id}: {kept} -> {now}")


def _change_tables(census: Census) -> Iterator[Table]:
    for heading, counts in census.change_tables().items():
        table = Table(heading.capitalize(), *map(str.capitalize, CHANGES), box=box.SIMPLE_HEAD)
        for name, figures in list(counts.items())[:TOP_APPLICANTS]:
            table.add_row(_line(name), *map(str, figures))
        yield table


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
    lines = (_line(f"{census.names[x]}: {figures(counts[x])}") for x in top)
    return [f"{len(members):,}", f"{census.listed(members):,}", "\n".join(lines)]


def _line(text: str) -> str:
    return "".join(filter(str.isprintable, text))
