"""patsynth add"""

from typing import Any

import click

from patsynth.commands.options import table_options
from patsynth.commands.upgrade import upgraded


@click.command()
@click.argument("file")
@click.option("--unlabelled", is_flag=True, help="Add FILE to the patents still to be sorted.")
@click.option("--withdraw", is_flag=True, help="Let every empty cell withdraw a patent's labels.")
@table_options
def add(file: str, unlabelled: bool, withdraw: bool, **options: Any) -> None:
    """Add labels or corrections to the project in this folder. The latest decision wins.

    FILE is a sheet of your own, a review sheet that you filled in, or a sorted sheet that you
    corrected. Patents that it does not list keep their labels.
    """
    from patsynth.project.decisions.adding import add_file
    from patsynth.project.inputs import outlook
    from patsynth.project.params import read_settings

    if unlabelled and withdraw:
        raise click.UsageError("Give either --unlabelled or --withdraw.")
    upgraded()
    for line in add_file(file, read_settings(**options), unlabelled=unlabelled, withdraw=withdraw):
        click.echo(line)
    click.echo("\n".join([*outlook(), "", "Next:", "  patsynth run"]))
