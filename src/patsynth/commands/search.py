"""patsynth search"""

import sys

import click

from patsynth.commands.options import here
from patsynth.commands.upgrade import upgraded
from patsynth.project import paths


@click.command()
@click.argument("text")
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    help="How many patents to list.",
)
@click.option(
    "--embedder",
    metavar="NAME",
    help="bm25, a name under `embedders`, a Hugging Face name, or a folder such as "
    f"{paths.EMBEDDERS.as_posix()}/minilm. By default, the first classifier's.",
)
@click.option("--json", "as_json", is_flag=True, help="One JSON object per patent.")
def search(text: str, top: int, embedder: str | None, as_json: bool) -> None:
    """List the project's real patents that are nearest to TEXT. `-` reads standard input."""
    from patsynth.stages.repro import reproduce

    params = (project := here()).params
    raw = sys.stdin.buffer.read() if text == "-" else text.encode(errors="replace")
    if not (text := raw.decode("utf-8-sig", errors="replace").strip()):
        raise click.UsageError("TEXT is empty. Describe what to look for.")
    if params.data.is_demo and not (project / paths.NOTES).exists():
        reproduce(project, "read", first=upgraded)

    from patsynth.results.search import find, json_lines, plain_lines

    hits = find(project, text, embedder, top)
    for line in (json_lines if as_json else plain_lines)(hits):
        click.echo(line.encode())
    if not hits:
        click.echo("No patent shares a word with that text.", err=True)
