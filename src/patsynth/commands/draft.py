"""patsynth draft, check and score"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import Command, here

FILE = click.Path(dir_okay=False, path_type=Path)


def llm_options(role: str) -> Callable[[Command], Command]:
    """The arguments of `llm_settings`."""
    url = click.option(
        "--url", metavar="URL", help="An OpenAI-compatible server: http://host:port/v1."
    )
    model = click.option(
        "--llm", "--model", "model", metavar="NAME", help=f"{role} Without --url it runs here."
    )
    context = click.option(
        "--context",
        metavar="TOKENS",
        type=click.IntRange(min=1024),
        help="The room for one prompt and its reply: 8192 with --url, otherwise 2048.",
    )
    cap = click.option(
        "--max-total-tokens",
        metavar="N",
        type=click.IntRange(min=1),
        help="Stop asking the LLM before it has read and written this many new tokens.",
    )
    return lambda command: url(model(context(cap(command))))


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
@llm_options("The LLM that writes, and then judges its sentences.")
@click.option("--no-judge", is_flag=True, help="Check the draft by rules alone.")
def draft(
    paper: Path, outline: Path | None, out: Path, words: int | None, no_judge: bool, **llm: Any
) -> None:
    """Draft a patent description from PAPER: Markdown, text, JATS XML, PDF, Word or JSON."""
    from patsynth.drafting.drafts import write_draft, write_proposal
    from patsynth.drafting.llm import llm_settings

    settings = llm_settings(**llm)
    if outline:
        click.echo(write_draft(paper, outline, out, words, settings, judged=not no_judge))
    else:
        click.echo(write_proposal(paper, out, words, settings, judged=not no_judge))


@click.command()
@click.argument("draft_file", metavar="DRAFT", type=FILE)
@click.option("--paper", type=FILE, required=True, help="The paper that the draft follows.")
@click.option("--out", type=FILE, metavar="FILE.html", help="Also write a review page.")
@llm_options("The LLM that judges each sentence. Without one, few are confirmed.")
@click.option("--preview", is_flag=True, help="Say what the judge would take, and send nothing.")
def check(draft_file: Path, paper: Path, out: Path | None, preview: bool, **llm: Any) -> None:
    """Check DRAFT against its paper, and print one JSON line for each sentence.

    "supported" is false for a marked sentence, true for a confirmed one, and otherwise null.
    """
    from patsynth.drafting.checking import check_draft, preview_check
    from patsynth.drafting.llm import llm_settings

    settings = llm_settings(**llm) if llm["url"] is not None or llm["model"] else None
    if not settings and (preview or any(llm.values())):
        raise click.UsageError("--preview, --context and --max-total-tokens need --llm NAME.")
    if settings and preview:
        click.echo(preview_check(draft_file, paper, out, settings))
        return
    for record in check_draft(draft_file, paper, out, settings):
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
