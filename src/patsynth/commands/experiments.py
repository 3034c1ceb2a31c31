"""patsynth experiments"""

import sys

import click

WIDTH_IN_A_PIPE = 120


@click.command()
def experiments() -> None:
    """List the experiments on this commit, best on validation first."""
    from rich.console import Console

    from patsynth.project.experiments import experiment_table
    from patsynth.project.params import load_params

    load_params()
    Console(width=None if sys.stdout.isatty() else WIDTH_IN_A_PIPE).print(experiment_table())
