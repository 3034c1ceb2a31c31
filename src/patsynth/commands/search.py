"""patsynth search"""

import sys

import click

from patsynth import project
from patsynth.commands.upgrade import upgraded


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
    f"{project.EMBEDDERS.as_posix()}/minilm. By default, the first classifier's.",
)
@click.option("--json", "as_json", is_flag=True, help="One JSON object per patent.")
def search(text: str, top: int, embedder: str | None, as_json: bool) -> None:
    """List the project's real patents that are nearest to TEXT. `-` reads standard input."""
    from patsynth.project.params import load_params
    from patsynth.stages.reproducing import reproduce

    params = load_params()
    raw = sys.stdin.buffer.read() if text == "-" else text.encode(errors="replace")
    if not (text := raw.decode("utf-8-sig", errors="replace").strip()):
        raise click.UsageError("TEXT is empty. Describe what to look for.")
    if params.data.is_demo and not project.NOTES.exists():
        reproduce("read", first=upgraded)

    from patsynth.project.searching import find, json_lines, plain_lines

    hits = find(params, text, embedder, top)
    for line in (json_lines if as_json else plain_lines)(hits):
        click.echo(line.encode())
    if not hits:
        click.echo("No patent shares a word with that text.", err=True)
