"""patsynth predict"""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from patsynth import project
from patsynth.commands.options import table_options


def _share(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
        if 0 <= share <= 1:
            return share
    raise click.BadParameter("write a share from 0 to 1, such as 0.25, or a percentage: 25%")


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
@click.option(
    "--ask",
    "share",
    metavar="SHARE",
    callback=_share,
    help="Have an LLM decide this share of the patents, the hardest, such as 0.25 or 25%.",
)
@click.option("--url", metavar="URL", help="The server to ask, in place of the project's LLM.")
@click.option("--llm", metavar="NAME", help="The LLM to ask. Without --url it runs here.")
@table_options
def predict(
    file: str,
    folder: Path,
    out: Path | None,
    to_review: int | None,
    share: float | None,
    url: str | None,
    llm: str | None,
    **options: Any,
) -> None:
    """Label the patents in FILE, and show the landscape."""
    from patsynth.sorting.opening import open_rows, open_sorter
    from patsynth.sorting.sort_file import check_destination, sort_file

    if (url or llm) and share is None:
        raise click.UsageError("--url and --llm need --ask SHARE.")
    if share and to_review:
        raise click.UsageError("--to-review is for people to decide: leave out --ask.")
    if out:
        check_destination(out, file)
    rows = open_rows(file, **options)
    sorter = open_sorter(folder, for_review=bool(to_review))
    if share:
        from patsynth.sorting.asking import open_asker

        asker = open_asker(share, sorter, url, llm)
        landscape = sort_file(rows, sorter, out, None, asker.decide)
    else:
        landscape = sort_file(rows, sorter, out, to_review)
    landscape.show(stderr=out is None)
    if out and to_review:
        click.echo(
            f"Fill in the column 'labels' of {out}: labels, ok to accept the prediction, or none.\n"
            f"Empty cells count as not looked at. Then: patsynth add {shlex.quote(str(out))}"
        )
    elif out:
        click.echo(f"Wrote {out}")
