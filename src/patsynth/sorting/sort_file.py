"""A file streamed through a model, with people's decisions beside its predictions."""

import json
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path

import click

from patsynth.project.decisions.log import Mention
from patsynth.project.outputs import check_output, safe_output
from patsynth.project.sheets import SHEET_WRITERS
from patsynth.sorting.choosing import ranked
from patsynth.sorting.columns import Columns
from patsynth.sorting.landscape import Landscape
from patsynth.sorting.opening import Sorter, executor_here
from patsynth.sorting.sorted_rows import SortedRow
from patsynth_core.errors import InputError
from patsynth_core.files import write_json_lines
from patsynth_core.progress import note, progress
from patsynth_readers import RowStream
from patsynth_train.reference import Reference

# No label can have these ids, since `;` separates labels.
ANY, NONE = ";any", ";none"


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
    choose: Callable[[Iterable[SortedRow]], list[SortedRow]] | None = None,
    ask: Callable[[Iterable[SortedRow]], Iterable[SortedRow]] = iter,
) -> Landscape:
    """`choose` picks the rows of a sheet to review, in place of all."""
    landscape, review = Landscape(sorter.taxonomy), None
    results: Iterable[SortedRow] = ask(_predicted(rows, sorter))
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
    given: Counter[str] = Counter()
    with progress("Sorting", total) as advance:
        for (row, identity), prediction in zip(to_output, predictions, strict=True):
            advance(1)
            patent = Mention(row.document, bool(identity.id), identity.certain)
            if prediction.scores:
                given.update([ANY, *(prediction.labels or [NONE])])
            yield SortedRow(row, prediction, sorter.decision(patent))
    _compare(sorter, Reference(given.pop(ANY, 0), given, given[NONE]), rows.table.source)


def _compare(sorter: Sorter, found: Reference, source: str) -> None:
    """Warn if the model's accuracy was measured on other patents than these."""
    model = sorter.model
    # A model whose labels were edited since was measured under their old names.
    if not (model.reference and model.reference.given.keys() == set(model.labels)):
        return
    if shift := model.reference.shift(found):
        what = f"the label {model.taxonomy[shift.label].name!r}" if shift.label else "no label"
        note(
            f"Warning: this file differs from the patents that the accuracy was measured on, so "
            f"that figure may not hold. {shift.found:.0%} of it gets {what}, against "
            f"{shift.expected:.0%} of those. To check, label a random sample:\n"
            f"  patsynth predict {shlex.quote(source)} --sample 50 --out sample.xlsx"
        )
