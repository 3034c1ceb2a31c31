"""A file streamed through a model."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import tee
from pathlib import Path

import click

from patsynth.project.sheets import SHEET_WRITERS
from patsynth.sorting.columns import Columns
from patsynth.sorting.landscape import Landscape
from patsynth_core.errors import InputError
from patsynth_core.files import replacing, write_json_lines
from patsynth_core.progress import note, progress
from patsynth_readers import Row, RowStream
from patsynth_train.model import Model, Prediction
from patsynth_train.review import pick_for_review

Sorted = tuple[Row, Prediction]


def check_destination(out: Path, source: str) -> None:
    if out.suffix.lower() not in (".jsonl", *SHEET_WRITERS):
        raise InputError(f"--out {out}: end the name in .jsonl, .csv or .xlsx.")
    if out.exists() and Path(source).exists() and out.samefile(source):
        raise InputError(f"--out {out} would overwrite the file being read: choose another name.")


def sort_file(rows: RowStream, model: Model, out: Path | None, to_review: int | None) -> Landscape:
    landscape = Landscape(model.taxonomy)
    results: Iterable[Sorted] = _predicted(rows, model, landscape)
    if to_review:
        results = pick_for_review(results, model, to_review)
    if out is None:
        for _, prediction in results:
            click.echo(json.dumps(asdict(prediction), ensure_ascii=False).encode())
    elif writer := SHEET_WRITERS.get(out.suffix.lower()):
        columns = Columns(rows, model.taxonomy, for_review=bool(to_review))
        with replacing(out) as draft:
            writer(draft, columns.header, (columns.row(row.cells, each) for row, each in results))
    else:
        write_json_lines(out, (asdict(prediction) for _, prediction in results))
    return landscape


def _predicted(rows: RowStream, model: Model, landscape: Landscape) -> Iterator[Sorted]:
    # Reading it all first finds a faulty row before the slow work, and gives the bar an end.
    total = sum(1 for _ in rows)
    for warning in rows.warnings():
        note(f"Warning: {warning}")
    to_model, to_output = tee(rows)
    predictions = model.stream(row.document for row in to_model)
    with progress("Sorting", total) as advance:
        for row, prediction in zip(to_output, predictions, strict=True):
            landscape.add(row.document, prediction)
            advance(1)
            yield row, prediction
