"""patsynth upgrade"""

import sys

import click


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if an upgrade is due.")
def upgrade(check: bool) -> None:
    """Bring the project in this folder to this version of patsynth, keeping your settings."""
    from patsynth.project.params import load_params
    from patsynth.project.upgrading import pending_changes, upgrade_project

    changes = pending_changes(load_params()) if check else upgrade_project()
    click.echo("\n".join(changes) or "This project is up to date.")
    if changes and check:
        sys.exit(1)


def upgraded() -> None:
    """Upgrade the project if that is due, for a command that is about to run its stages."""
    from patsynth.project.upgrading import upgrade_project

    if changes := upgrade_project():
        click.echo("\n".join(["Upgraded this project.", *changes, ""]), err=True)
