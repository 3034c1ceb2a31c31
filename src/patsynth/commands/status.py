"""patsynth status"""

import click

from patsynth.commands.options import here


@click.command()
def status() -> None:
    """Say how far the project has come, how accurate its model is, and what to do next."""
    from patsynth.results.status import project_status

    click.echo(project_status(here()))
