"""patsynth predict"""

import shlex
from pathlib import Path
from typing import Any

import click

from patsynth import project
from patsynth.commands.options import table_options


@click.command()
@click.argument("file")
@click.option(
    "--model",
    "folder",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default=project.MODEL,
    show_default=True,
    help="The model's folder.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .jsonl, .csv or .xlsx file. Without it, JSON lines go to standard output.",
)
@click.option(
    "--to-review",
    metavar="N",
    type=click.IntRange(1, 5000),
    help="Write only the N patents most worth labelling next.",
)
@table_options
def predict(
    file: str, folder: Path, out: Path | None, to_review: int | None, **options: Any
) -> None:
    """Label the patents in FILE, and show the landscape."""
    from patsynth.sorting.opening import open_rows, open_sorter
    from patsynth.sorting.sort_file import check_destination, sort_file

    if out:
        check_destination(out, file)
    rows = open_rows(file, **options)
    landscape = sort_file(rows, open_sorter(folder, for_review=bool(to_review)), out, to_review)
    landscape.show(stderr=out is None)
    if out and to_review:
        click.echo(
            f"Fill in the column 'labels' of {out}: labels, ok to accept the prediction, or none.\n"
            f"Empty cells count as not looked at. Then: patsynth add {shlex.quote(str(out))}"
        )
    elif out:
        click.echo(f"Wrote {out}")
