"""patsynth landscape"""

from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import here, model_option, table_options


@click.command()
@click.argument("file")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="landscape.html",
    show_default=True,
    help="The page to write.",
)
@click.option("--title", metavar="TEXT", default="Patent landscape", help="The page's heading.")
@model_option
@table_options
def landscape(file: str, out: Path, title: str, folder: Path, **options: Any) -> None:
    """Sort the patents in FILE, and write one page of charts that opens offline."""
    from patsynth.project.outputs import safe_output
    from patsynth.results.landscape.page import landscape_page
    from patsynth.results.sort_file import check_destination
    from patsynth.results.sorter import open_sorter

    check_destination(out, file, [".html"])
    sorter = open_sorter(here(), folder, embeds_twice=True)
    page = landscape_page(sorter.open_rows(file, **options), sorter, title)
    with safe_output(out) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")
    click.echo(f"Wrote {out}")
