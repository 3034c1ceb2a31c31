"""patsynth landscape"""

from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import here, model_option, table_options
from patsynth.commands.predict import since_option, where_option


@click.command()
@click.argument("file")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="landscape.html",
    show_default=True,
    help="The .html page or the .pptx slides to write.",
)
@click.option("--title", metavar="TEXT", default="Patent landscape", help="The heading.")
@click.option(
    "--notes",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Markdown file with your summary, search strategy and cut-off date.",
)
@where_option
@since_option
@model_option
@table_options
def landscape(
    file: str, out: Path, title: str, notes: Path | None, folder: Path, **options: Any
) -> None:
    """Sort the patents in FILE, and present the findings as one offline page or as slides."""
    from patsynth.project.outputs import check_destination, safe_output
    from patsynth.results.landscape.analyst_notes import AnalystNotes, read_notes
    from patsynth.results.landscape.page import landscape_page
    from patsynth.results.landscape.slides import write_slides
    from patsynth.results.sort_file import count_file, open_sorting, warn_of_difference
    from patsynth.results.sorter import open_sorter
    from patsynth.results.terminal import advice
    from patsynth_core.progress import note

    check_destination(out, [".html", ".pptx"], file)
    written = read_notes(notes) if notes else AnalystNotes()
    sorter = open_sorter(here(), folder, embeds_twice=True)
    sorting = count_file(open_sorting(sorter, file, **options))
    with safe_output(out) as draft:
        if out.suffix.lower() == ".pptx":
            write_slides(draft, sorting, title, written)
        else:
            page = landscape_page(sorting, title, written)
            draft.write_text(page, encoding="utf-8", newline="\n")
    warn_of_difference(sorting)
    for line in advice(sorting):
        note(line)
    click.echo(f"Wrote {out}")
