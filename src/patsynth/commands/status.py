"""patsynth status"""

import click


@click.command()
def status() -> None:
    """Say how far the project has come, how accurate its model is, and what to do next."""
    from patsynth.sorting.status import status_lines

    for line in status_lines():
        click.echo(line)
