"""patsynth experiments"""

import sys

import click

from patsynth.commands.options import here

WIDTH_IN_A_PIPE = 120


@click.command()
def experiments() -> None:
    """List the experiments on this commit, best on validation first."""
    from rich.console import Console

    from patsynth.project.experiments import experiment_table

    (project := here()).params  # noqa: B018  It says if this is no project.
    Console(width=None if sys.stdout.isatty() else WIDTH_IN_A_PIPE).print(experiment_table(project))
