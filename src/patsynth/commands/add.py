"""patsynth add"""

import click

from patsynth.commands.options import by_option, table_options
from patsynth.commands.upgrade import upgraded


@click.command()
@click.argument("file")
@click.option("--unlabelled", is_flag=True, help="Add FILE to the patents still to be sorted.")
@click.option("--withdraw", is_flag=True, help="Let every empty cell withdraw a patent's labels.")
@click.option("--overwrite", is_flag=True, help="Also take answers that have been replaced since.")
@click.option("--random", is_flag=True, help="Its patents are a random sample of the export.")
@by_option
@table_options
def add(
    file: str,
    unlabelled: bool,
    by: str | None,
    columns: dict[str, str],
    sheet: str | None,
    **flags: bool,
) -> None:
    """Add labels or corrections to the project in this folder. The latest decision wins.

    FILE is a sheet of your own, a review sheet that you filled in, a sorted sheet that you
    corrected, or a colleague's log.jsonl. Patents that it does not answer keep their labels.
    """
    from patsynth.decisions.import_rules import ImportOptions
    from patsynth.decisions.imports import add_file
    from patsynth.decisions.log import login_name
    from patsynth.project.params import read_settings

    if unlabelled and (flags["withdraw"] or flags["random"]):
        raise click.UsageError("--unlabelled adds no labels: leave out --withdraw and --random.")
    options = ImportOptions(by=by or login_name(), **flags)
    lines = add_file(
        upgraded(),
        file,
        read_settings(columns=columns, sheet=sheet),
        options,
        unlabelled=unlabelled,
    )
    click.echo("\n".join([*lines, "", "Next:", "  patsynth run"]))
