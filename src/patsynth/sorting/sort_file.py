"""A file streamed through a model, with people's decisions beside its predictions."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path

import click

from patsynth.project.decisions.log import Mention
from patsynth.project.outputs import check_output, safe_output
from patsynth.project.sheets import SHEET_WRITERS
from patsynth.sorting.columns import Columns
from patsynth.sorting.landscape import Landscape
from patsynth.sorting.opening import Sorter, executor_here
from patsynth.sorting.sorted_rows import SortedRow
from patsynth_core.documents import Picked
from patsynth_core.errors import InputError
from patsynth_core.files import write_json_lines
from patsynth_core.progress import note, progress
from patsynth_readers import RowStream
from patsynth_train.review import pick_for_review


def check_destination(out: Path, source: str) -> None:
    if out.suffix.lower() not in (".jsonl", *SHEET_WRITERS):
        raise InputError(f"--out {out}: end the name in .jsonl, .csv or .xlsx.")
    if out.exists() and Path(source).exists() and out.samefile(source):
        raise InputError(f"--out {out} would overwrite the file being read: choose another name.")
    check_output(out)


def sort_file(
    rows: RowStream,
    sorter: Sorter,
    out: Path | None,
    to_review: int | None,
    ask: Callable[[Iterable[SortedRow]], Iterable[SortedRow]] = iter,
) -> Landscape:
    landscape, review = Landscape(sorter.taxonomy), None
    results: Iterable[SortedRow] = ask(_predicted(rows, sorter))
    results = map(landscape.add, results)
    if to_review:
        undecided = ((each, each.prediction) for each in results if each.decision is None)
        picks = pick_for_review(undecided, sorter.model, to_review)
        results = [replace(each, picked=Picked.DOUBT) for each, _ in picks]
        review = [each.row for each in results]
    if out is None:
        for each in results:
            click.echo(json.dumps(each.json_row(), ensure_ascii=False).encode())
        return landscape
    with safe_output(out) as draft:
        if writer := SHEET_WRITERS.get(out.suffix.lower()):
            columns = Columns(rows, sorter.taxonomy, review)
            writer(draft, columns.header, map(columns.row, results), hidden=columns.hidden)
        else:
            write_json_lines(draft, (each.json_row() for each in results))
    return landscape


def _predicted(rows: RowStream, sorter: Sorter) -> Iterator[SortedRow]:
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
