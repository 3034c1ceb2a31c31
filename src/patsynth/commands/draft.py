"""patsynth draft, check and score"""

import json
from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import here

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("paper", type=FILE)
@click.option(
    "--outline",
    type=FILE,
    help="Headings with bullets, in Markdown or Word. Without it, one is proposed in --out.",
)
@click.option("--out", type=FILE, required=True, help="A .md or .docx file.")
@click.option(
    "--words",
    metavar="N",
    type=click.IntRange(1, 200_000),
    help="The length of the draft. By default, about 150 words for each bullet.",
)
@click.option("--url", metavar="URL", help="An OpenAI-compatible server: http://host:port/v1.")
@click.option(
    "--llm",
    "--model",
    "model",
    metavar="NAME",
    help="The LLM that writes. Without --url it runs here.",
)
@click.option(
    "--context",
    metavar="TOKENS",
    type=click.IntRange(min=1024),
    help="The room for one prompt and its reply: 8192 with --url, otherwise 2048.",
)
def draft(
    paper: Path,
    outline: Path | None,
    out: Path,
    words: int | None,
    url: str | None,
    model: str | None,
    context: int | None,
) -> None:
    """Draft a patent description from PAPER: Markdown, text, JATS XML, PDF, Word or JSON."""
    from patsynth.drafting.drafts import write_draft, write_proposal, writer_settings

    settings = writer_settings(url, model, context)
    if outline:
        click.echo(write_draft(paper, outline, out, words, settings))
    else:
        click.echo(write_proposal(paper, out, words, settings))


@click.command()
@click.argument("draft_file", metavar="DRAFT", type=FILE)
@click.option("--paper", type=FILE, required=True, help="The paper that the draft follows.")
@click.option("--out", type=FILE, metavar="FILE.html", help="Also write a review page.")
def check(draft_file: Path, paper: Path, out: Path | None) -> None:
    """Check DRAFT against its paper, and print one JSON line for each sentence."""
    from patsynth.drafting.checking import check_draft

    for record in check_draft(draft_file, paper, out):
        click.echo(json.dumps(record))


@click.command()
@click.argument("draft_file", metavar="DRAFT", type=FILE)
@click.option("--patent", type=FILE, required=True, help="The true patent's description.")
@click.option("--paper", type=FILE, required=True, help="The paper that the draft follows.")
@click.option("--model", metavar="NAME", help="A Flan-T5 model. By default, google/flan-t5-large.")
@click.option(
    "--sentences",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many to sample from each text. By default, 20.",
)
@click.option(
    "--windows",
    metavar="N",
    type=click.IntRange(min=1),
    default=2,
    help="How many passages each sentence is tried against. By default, 2.",
)
@click.option(
    "--window-tokens",
    metavar="N",
    type=click.IntRange(min=128),
    help="The size of a passage and its question. By default, 512.",
)
@click.option("--stylometrix", metavar="PYTHON", help="A Python that has StyloMetrix installed.")
def score(draft_file: Path, patent: Path, paper: Path, **options: Any) -> None:
    """Print the Pap2Pat benchmark's scores for DRAFT, as one JSON object."""
    from patsynth.drafting.scoring import score_draft
    from patsynth_draft.settings import ScoringSettings

    settings = ScoringSettings(**{name: value for name, value in options.items() if value})
    click.echo(json.dumps(score_draft(here(), draft_file, patent, paper, settings)))
