"""The `patsynth` command. Commands import what they need when they run, so `--help` is quick."""

import errno

import click

from patsynth.commands.add import add
from patsynth.commands.doctor import doctor
from patsynth.commands.draft import check, draft, score
from patsynth.commands.experiments import experiments
from patsynth.commands.init import init
from patsynth.commands.labels import labels
from patsynth.commands.memo import memo
from patsynth.commands.predict import predict
from patsynth.commands.preview import preview
from patsynth.commands.read import read
from patsynth.commands.release import promote, pull, release, releases
from patsynth.commands.run import run, stage
from patsynth.commands.search import search
from patsynth.commands.upgrade import upgrade
from patsynth_core.errors import PatsynthError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except PatsynthError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(str(error)) from error


SORTING = [init, run, predict, add, labels, search, read, preview]
DRAFTING = [draft, check, score]
SHARING = [experiments, release, releases, promote, pull]


@click.group(cls=Commands, commands=[*SORTING, *SHARING, *DRAFTING, memo, doctor, upgrade, stage])
@click.version_option(package_name="patsynth")
def main() -> None:
    """Train a patent classifier from few labels, and learn whether an LLM helps it."""
