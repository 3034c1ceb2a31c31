"""patsynth preview"""

import sys

import click

from patsynth.commands.upgrade import upgraded


@click.command()
@click.option(
    "--samples",
    "count",
    type=click.IntRange(1),
    default=8,
    show_default=True,
    help="How many to write. More give a better estimate, and the run reuses them.",
)
def preview(count: int) -> None:
    """Write a few samples, and estimate the tokens, time and cost of the whole run."""
    from patsynth.project.params import load_params
    from patsynth.project.previewing import preview_lines
    from patsynth.project.tools import reproduce
    from patsynth_gen.settings import GeneratorSettings

    upgraded()
    params = load_params()
    chosen = {name: params.generators[name] for name in params.grid.generators}
    writers = {name: each for name, each in chosen.items() if isinstance(each, GeneratorSettings)}
    if not writers:
        click.echo("This project runs no LLM, so generation takes no tokens, time or cost.")
        return
    if status := reproduce("split"):
        sys.exit(status)
    for name, settings in writers.items():
        click.echo("\n".join(preview_lines(params, name, settings, count)))
