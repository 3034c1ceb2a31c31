"""A file streamed through a model, with people's decisions beside its predictions."""

import json
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path

import click

from patsynth.project.decisions.log import Mention
from patsynth.project.outputs import check_output, safe_output
from patsynth.project.sheets import write_csv
from patsynth.sorting.choosing import ranked
from patsynth.sorting.columns import Columns
from patsynth.sorting.landscape import Landscape
from patsynth.sorting.opening import Sorter, executor_here
from patsynth.sorting.sorted_rows import SortedRow
from patsynth.sorting.workbook import write_workbook
from patsynth_core.errors import InputError
from patsynth_core.files import write_json_lines
from patsynth_core.progress import note, progress
from patsynth_readers import RowStream

ENDINGS = (".jsonl", ".csv", ".xlsx")


def check_destination(out: Path, source: str, endings: Sequence[str] = ENDINGS) -> None:
    if out.suffix.lower() not in endings:
        choices = " or ".join(filter(None, [", ".join(endings[:-1]), endings[-1]]))
        raise InputError(f"--out {out}: end the name in {choices}.")
    if out.exists() and Path(source).exists() and out.samefile(source):
        raise InputError(f"--out {out} would overwrite the file being read: choose another name.")
    check_output(out)


def sort_file(
    rows: RowStream,
    sorter: Sorter,
    out: Path | None,
    choose: Callable[[Iterable[SortedRow]], list[SortedRow]] | None = None,
    ask: Callable[[Iterable[SortedRow]], Iterable[SortedRow]] = iter,
) -> Landscape:
    """`choose` picks the rows of a sheet to review, in place of all."""
    landscape, review = Landscape(rows, sorter), None
    results: Iterable[SortedRow] = ask(predicted(rows, sorter))
    results = map(landscape.add, results)
    if choose:
        results = choose(results)
        review = [each.row for each in results]
    elif sorter.model.screening.recall:
        results = ranked(results, sorter)
    if out is None:
        for each in results:
            click.echo(json.dumps(each.json_row(), ensure_ascii=False).encode())
        return landscape
    with safe_output(out) as draft:
        columns = Columns(rows, sorter.taxonomy, review)
        if (suffix := out.suffix.lower()) == ".xlsx":
            write_workbook(draft, columns, results, landscape)
        elif suffix == ".csv":
            write_csv(draft, columns.header, map(columns.row, results))
        else:
            write_json_lines(draft, (each.json_row() for each in results))
    return landscape


def predicted(rows: RowStream, sorter: Sorter) -> Iterator[SortedRow]:
    # Reading it all first finds a faulty row before the slow work, and gives the bar an end.
    total = sum(1 for _ in rows)
    for warning in rows.warnings():
        note(f"Warning: {warning}")
    sorter.model.embed_ahead((row.document for row in rows), executor_here())
    to_model, to_output = tee(rows.identified())
    predictions = sorter.model.stream(row.document for row, _ in to_model)
    with progress("Sorting", total) as advance:
        for (row, identity), prediction in zip(to_output, predictions, strict=True):
            advance(1)
            patent = Mention(row.document, bool(identity.id), identity.certain)
            yield SortedRow(row, prediction, sorter.decision(patent))


def warn_of_difference(landscape: Landscape, source: str) -> None:
    if difference := landscape.difference():
        note(
            f"Warning: {difference} To check, label a random sample:\n"
            f"  patsynth predict {shlex.quote(source)} --sample 50 --out sample.xlsx"
        )
