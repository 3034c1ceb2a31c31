"""patsynth run, and the stages that it runs."""

import click

from patsynth.commands.options import here
from patsynth.commands.upgrade import upgraded
from patsynth.project import paths
from patsynth.stages import STAGES


@click.command()
def run() -> None:
    """Bring the project in this folder up to date, as `dvc repro` does."""
    from patsynth.stages.repro import reproduce

    reproduce(project := here(), first=upgraded)
    click.echo(f"\n{(project / paths.SUMMARY).read_text(encoding='utf-8')}", nl=False)


@click.command(hidden=True)
@click.argument("name", type=click.Choice(STAGES))
@click.argument("arguments", nargs=-1)
def stage(name: str, arguments: tuple[str, ...]) -> None:
    """Run one stage of dvc.yaml."""
    from patsynth.stages.runner import run_stage

    run_stage(here(), name, arguments)
