"""patsynth preview"""

import click

from patsynth.commands.upgrade import upgraded


@click.command()
@click.option(
    "--samples",
    "count",
    type=click.IntRange(0),
    default=8,
    show_default=True,
    help="How many to write. More give a better estimate, and the run reuses them. With 0, "
    "nothing is sent.",
)
def preview(count: int) -> None:
    """Estimate the tokens and cost of each use of the LLM, and write a few samples."""
    from patsynth.stages.preview import consulting_lines, preview_lines
    from patsynth.stages.repro import reproduce
    from patsynth_gen.settings import GeneratorSettings

    params = (project := upgraded()).params
    chosen = {name: params.generators[name] for name in params.grid.generators}
    writers = {name: each for name, each in chosen.items() if isinstance(each, GeneratorSettings)}
    if not (writers or params.llm.uses):
        click.echo("This project runs no LLM, so generation takes no tokens, time or cost.")
        return
    reproduce(project, "split")
    for line in consulting_lines(project):
        click.echo(line)
    for name, settings in writers.items():
        click.echo("\n".join(preview_lines(project, name, settings, count)))
