"""patsynth topics"""

from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import table_options
from patsynth_core.console import shell_words


@click.command()
@click.argument("file")
@click.option(
    "--out",
    required=True,
    metavar="LABELS",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The taxonomy to write: a .csv or .xlsx file.",
)
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(2, 500),
    help="The number of topics at the lower level. Default: 20 for 1,000 patents, at most 40.",
)
@click.option("--url", metavar="URL", help="An OpenAI-compatible server: http://host:port/v1.")
@click.option("--llm", metavar="NAME", help="The LLM that names the topics. It sees some titles.")
@table_options
def topics(
    file: str, out: Path, count: int | None, url: str | None, llm: str | None, **options: Any
) -> None:
    """Propose a taxonomy for the patents in FILE. It needs no project."""
    from patsynth.project.outputs import check_destination, safe_output
    from patsynth.project.params import named_llm, read_settings
    from patsynth.project.sheets import SHEET_WRITERS
    from patsynth.topics.exports import topics_of_exports
    from patsynth.topics.proposal import topic_lines, write_topics
    from patsynth_core.settings import DEFAULT_EMBEDDER

    check_destination(out, SHEET_WRITERS, file)
    found = topics_of_exports(
        [file],
        read_settings(**options),
        out.parent,
        embedder=DEFAULT_EMBEDDER,
        count=count,
        llm=named_llm(url, llm) if url or llm else None,
    )
    with safe_output(out) as draft:
        write_topics(draft, found)
    click.echo("\n".join(topic_lines(found)))
    files = f"--labels {shell_words(out)} --unlabelled {shell_words(file)}"
    click.echo(f"\nWrote {out}. Edit it as you like, then:\n  patsynth init DIR {files}")
