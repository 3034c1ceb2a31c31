"""patsynth upgrade"""

import sys

import click

from patsynth.commands.options import here
from patsynth.project import Project


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if an upgrade is due.")
def upgrade(check: bool) -> None:
    """Bring the project in this folder to this version of patsynth, keeping your settings."""
    from patsynth.project.migration.upgrade import pending_changes

    changes = pending_changes(here()) if check else _upgrade(here())
    click.echo("\n".join(changes) or "This project is up to date.")
    if changes and check:
        sys.exit(1)


def upgraded() -> Project:
    """The project in this folder, upgraded first if that is due."""
    if changes := _upgrade(project := here()):
        click.echo("\n".join(["Upgraded this project.", *changes, ""]), err=True)
    return project


def _upgrade(project: Project) -> list[str]:
    from patsynth.decisions.access import log_file_changes
    from patsynth.project.migration.upgrade import upgrade_project

    return upgrade_project(project, lambda: log_file_changes(project))
