"""The `patsynth` command. Commands import what they need when they run, so `--help` is quick."""

import gc
import re
import sys
from itertools import chain

import click

from patsynth.commands.add import add
from patsynth.commands.compare import compare
from patsynth.commands.doctor import doctor
from patsynth.commands.draft import check, draft, score
from patsynth.commands.experiments import experiments
from patsynth.commands.init import init
from patsynth.commands.labels import labels
from patsynth.commands.landscape import landscape
from patsynth.commands.memo import memo
from patsynth.commands.predict import predict
from patsynth.commands.preview import preview
from patsynth.commands.read import read
from patsynth.commands.release import promote, pull, release, releases
from patsynth.commands.review import review
from patsynth.commands.run import run, stage
from patsynth.commands.search import search
from patsynth.commands.simulate import simulate
from patsynth.commands.status import status
from patsynth.commands.topics import topics
from patsynth.commands.upgrade import upgrade
from patsynth.stages import COLLECT_AFTER
from patsynth_core.console import use_utf8
from patsynth_core.errors import PatsynthError

# SQLite, safetensors, Arrow and git each have an error of their own for it, so the words must tell.
FULL_DISK = re.compile("no space left|disk is full|not enough space|disk quota", re.IGNORECASE)
TASKS = {
    "Sort patents": [
        topics,
        init,
        run,
        review,
        add,
        labels,
        predict,
        landscape,
        status,
    ],
    "Look before you run": [read, preview, search, simulate],
    "Compare and publish": [experiments, compare, release, releases, promote, pull],
    "Draft a description": [draft, check, score],
    "Maintain": [doctor, upgrade, memo],
}


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for task, commands in TASKS.items():
            rows = [(f"{each.name:{width}}", each.get_short_help_str(80)) for each in commands]
            with formatter.section(task):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if FULL_DISK.search(str(error)):
                message = f"The disk is full. Free some space, and try again. ({error})"
                raise click.ClickException(message) from error
            if isinstance(error, BrokenPipeError) or not isinstance(error, PatsynthError | OSError):
                raise
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, commands=[*chain(*TASKS.values()), stage])
@click.version_option(package_name="patsynth")
def main() -> None:
    """Train a patent classifier from few labels, and learn whether an LLM helps it."""


def start() -> None:
    """Run `main`, with fewer searches for cycles: they take a fifth of a short command."""
    gc.set_threshold(COLLECT_AFTER)
    use_utf8()
    try:
        # On Windows, click would replace the query `stent*` by the names of files.
        main(windows_expand_args=False)
    finally:
        # PyTorch's Triton reports its objects as leaked unless they are collected.
        if "torch" not in sys.modules:
            gc.freeze()
