"""Writing a sorted file, with people's decisions beside the predictions."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import click

from patsynth.project.outputs import safe_output
from patsynth.project.sheets import write_csv
from patsynth.results.columns import Columns
from patsynth.results.delivery import Delivery
from patsynth.results.review_sheet import ranked
from patsynth.results.sorted_rows import SortedRow
from patsynth.results.sorter import Sorter
from patsynth.results.sorting import Sorting
from patsynth.results.spool import spooling
from patsynth.results.workbook import write_workbook
from patsynth_core.console import shell_words
from patsynth_core.errors import InputError
from patsynth_core.files import write_json_lines
from patsynth_core.progress import note

ENDINGS = (".jsonl", ".csv", ".xlsx")


def open_sorting(
    sorter: Sorter,
    source: str,
    *,
    where: str | None = None,
    since: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Sorting:
    rows = sorter.open_rows(source, columns, sheet)
    delivery = Delivery(since, sorter, columns or {}) if since else None
    return Sorting(rows, sorter, where or "", delivery)


def sort_file(
    sorting: Sorting,
    out: Path | None,
    choose: Callable[[Iterable[SortedRow]], list[SortedRow]] | None = None,
    ask: Callable[[Iterable[SortedRow]], Iterable[SortedRow]] | None = None,
) -> None:
    """Write the sorted rows to `out`, or print them. `choose` picks those of a review sheet.

    Without `ask`, JSON lines leave out the LLM's answers, since people score models with them.
    """
    is_sheet = out and out.suffix.lower() != ".jsonl"
    rows = sorting.answered() if is_sheet and not ask else sorting.predicted()
    results: Iterable[SortedRow] = sorting.counted(ask(rows) if ask else rows)
    if sorting.where:
        results = _matching(results, sorting)
    review = None
    if choose:
        results = choose(results)
        review = [each.row for each in results]
    elif sorting.sorter.model.screening.recall:
        results = ranked(results, sorting)
    if out is None:
        for each in results:
            click.echo(json.dumps(each.json_row(), ensure_ascii=False).encode())
        return
    with safe_output(out) as draft:
        columns = Columns(sorting, review)
        if (suffix := out.suffix.lower()) == ".xlsx":
            write_workbook(draft, columns, results, sorting)
        elif suffix == ".csv":
            write_csv(draft, columns.header, map(columns.row, results), to_edit=bool(choose))
        else:
            write_json_lines(draft, (each.json_row() for each in results))


def count_file(sorting: Sorting) -> Sorting:
    """Sort the rows only to count them."""
    if not sorting.documents:
        raise InputError(f"{sorting.rows.table.source} has a header but no rows. Export it again.")
    deque(sorting.counted(sorting.answered()), maxlen=0)
    return sorting


def _matching(rows: Iterable[SortedRow], sorting: Sorting) -> Iterator[SortedRow]:
    """A query may ask for labels, so the rows wait until all are sorted."""
    with spooling() as spool:
        for row in rows:
            spool.append(row)
        for at in range(len(spool)):
            if sorting.matches[(row := spool[at]).position]:
                yield row


def warn_of_difference(sorting: Sorting) -> None:
    if difference := sorting.difference():
        source = shell_words(sorting.rows.table.source)
        note(
            f"Warning: {difference} To check, label a random sample:\n"
            f"  patsynth predict {source} --sample 50 --out sample.xlsx"
        )
