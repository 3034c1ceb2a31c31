"""patsynth predict"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import Share, here, model_option, table_options
from patsynth_core.console import shell_words

where_option = click.option(
    "--where",
    metavar="QUERY",
    help="Keep only the patents that match, as in 'applicant:safran AND status:alive'.",
)
since_option = click.option(
    "--since",
    metavar="SORTED",
    help="A sheet that predict wrote earlier. Keep its labels, and report what has changed.",
)


@click.command()
@click.argument("file")
@model_option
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
    "--sample",
    metavar="N",
    type=click.IntRange(1, 5000),
    help="Write only N patents drawn at random, to check the accuracy on this file.",
)
@click.option(
    "--ask",
    "share",
    metavar="SHARE",
    type=Share(),
    help="Have an LLM decide this share of the patents, the hardest, such as 0.25 or 25%.",
)
@click.option("--url", metavar="URL", help="The server to ask, in place of the project's LLM.")
@click.option("--llm", metavar="NAME", help="The LLM to ask. Without --url it runs here.")
@where_option
@since_option
@table_options
def predict(
    file: str,
    folder: Path,
    out: Path | None,
    to_review: int | None,
    sample: int | None,
    share: float | None,
    url: str | None,
    llm: str | None,
    **options: Any,
) -> None:
    """Label the patents in FILE, and count them by label, year and applicant."""
    from patsynth.project.outputs import check_destination
    from patsynth.results import review_sheet
    from patsynth.results.sort_file import ENDINGS, open_sorting, sort_file, warn_of_difference
    from patsynth.results.sorter import open_sorter
    from patsynth.results.terminal import show_counts

    if (url or llm) and share is None:
        raise click.UsageError("--url and --llm need --ask SHARE.")
    if sum(map(bool, (share, to_review, sample))) > 1:
        raise click.UsageError(
            "--to-review and --sample are for people to decide: give one, and leave out --ask."
        )
    if (to_review or sample) and (options["where"] or options["since"]):
        raise click.UsageError(
            "--to-review and --sample draw from the whole file: leave out --where and --since."
        )
    if out:
        check_destination(out, ENDINGS, file, options["since"])
    sorter = open_sorter(
        here(), folder, embeds_twice=bool(to_review or (out and out.suffix == ".xlsx"))
    )
    sorting = open_sorting(sorter, file, **options)
    if share:
        from patsynth.results.asking import open_asking

        sort_file(sorting, out, ask=open_asking(here(), share, sorting, url, llm).decide)
    elif count := to_review or sample:
        choose = review_sheet.to_review if to_review else review_sheet.random_sample
        sort_file(sorting, out, partial(choose, sorting=sorting, count=count))
    else:
        sort_file(sorting, out)
    if not (to_review or sample):
        show_counts(sorting, stderr=out is None)
    warn_of_difference(sorting)
    if out and (to_review or sample):
        click.echo(
            f"Fill in the column 'labels' of {out}: labels, ok to accept the prediction, or none.\n"
            f"Empty cells count as not looked at. Then: patsynth add {shell_words(out)}"
        )
    elif out:
        click.echo(f"Wrote {out}")
