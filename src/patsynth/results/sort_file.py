"""Writing a sorted file, with people's decisions beside the predictions."""

import json
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from patsynth.project.outputs import check_output, safe_output
from patsynth.project.sheets import write_csv
from patsynth.results.columns import Columns
from patsynth.results.review_sheet import ranked
from patsynth.results.sorted_rows import SortedRow
from patsynth.results.sorting import Sorting
from patsynth.results.workbook import write_workbook
from patsynth_core.errors import InputError
from patsynth_core.files import write_json_lines
from patsynth_core.progress import note

ENDINGS = (".jsonl", ".csv", ".xlsx")


def check_destination(out: Path, source: str, endings: Sequence[str] = ENDINGS) -> None:
    if out.suffix.lower() not in endings:
        choices = " or ".join(filter(None, [", ".join(endings[:-1]), endings[-1]]))
        raise InputError(f"--out {out}: end the name in {choices}.")
    if out.exists() and Path(source).exists() and out.samefile(source):
        raise InputError(f"--out {out} would overwrite the file being read: choose another name.")
    check_output(out)


def sort_file(
    sorting: Sorting,
    out: Path | None,
    choose: Callable[[Iterable[SortedRow]], list[SortedRow]] | None = None,
    ask: Callable[[Iterable[SortedRow]], Iterable[SortedRow]] = iter,
) -> None:
    """Write the sorted rows to `out`, or print them. `choose` picks those of a review sheet."""
    results: Iterable[SortedRow] = map(sorting.count, ask(sorting.predicted()))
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
            write_csv(draft, columns.header, map(columns.row, results))
        else:
            write_json_lines(draft, (each.json_row() for each in results))


def warn_of_difference(sorting: Sorting) -> None:
    if difference := sorting.difference():
        source = shlex.quote(sorting.rows.table.source)
        note(
            f"Warning: {difference} To check, label a random sample:\n"
            f"  patsynth predict {source} --sample 50 --out sample.xlsx"
        )
