"""patsynth init"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from patsynth.commands.options import label_options, recall_option, table_options
from patsynth.project import Project, presets
from patsynth_core.console import shell_words

if TYPE_CHECKING:
    from patsynth.project.creating import InitOptions
    from patsynth_readers.settings import ReadSettings

USES = ("write", "label", "describe", "query", "ask")


def _uses(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    named = " ".join(values).replace(",", " ").lower().split()
    if unknown := [each for each in named if each not in USES]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(USES)}")
    return list(dict.fromkeys(named))


def _write_topics(options: "InitOptions", settings: "ReadSettings", path: Path) -> list[str]:
    """Propose a taxonomy for the exports, in the folder of the new project."""
    from patsynth.project.params import named_llm
    from patsynth.topics.exports import topics_of_exports
    from patsynth.topics.proposal import topic_lines, write_topics

    llm = named_llm(options.url, options.model) if options.url else None
    embedder = presets.embedder_named(options.embedder, multilingual=options.multilingual)
    found = topics_of_exports(options.unlabelled, settings, path.parent, embedder=embedder, llm=llm)
    write_topics(path, found)
    advice = "Change them with `patsynth labels`, or on the page of `patsynth review`."
    return ["These topics were proposed as labels:", *topic_lines(found), advice]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--preset",
    type=click.Choice(list(presets.GENERATORS)),
    help="instant (default for your own files): no LLM. laptop: a small one on the CPU. "
    "server: --url. gpu: vLLM. paper: the study's whole grid.",
)
@click.option("--documents", multiple=True, metavar="FILE", help="Your labelled patents.")
@label_options
@click.option("--validation", metavar="FILE", help="Labelled patents that choose the settings.")
@click.option("--test", metavar="FILE", help="Labelled patents that only measure the result.")
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="FILE",
    help="Patents still to be sorted. Given alone, they start from proposed topics.",
)
@click.option("--synthetic", metavar="FILE", help="A corpus made elsewhere, to filter and judge.")
@click.option(
    "--use",
    "uses",
    multiple=True,
    metavar="USE,...",
    callback=_uses,
    help="What the LLM does: write (default; query and label if no patent is labelled), label, "
    "describe, query, ask. Each gets its own verdict.",
)
@click.option(
    "--label-budget",
    metavar="N",
    type=click.IntRange(0),
    help="How many unlabelled patents the LLM labels. Default: 500.",
)
@click.option(
    "--model-labelled", metavar="FILE", help="Labels that a model gave elsewhere: id,labels."
)
@click.option("--url", metavar="URL", help="An OpenAI-compatible server: http://host:port/v1.")
@click.option("--llm", "--model", "model", metavar="NAME", help="The LLM.")
@click.option(
    "--study", "studies", multiple=True, metavar="NAME", help="Switch a study on, such as leakage."
)
@click.option(
    "--metric",
    type=click.Choice(["micro", "macro"]),
    default="micro",
    help="The F1 to aim for. With macro, rare labels matter as much as common ones.",
)
@recall_option("Set thresholds to find this share of the relevant patents, and review best first.")
@click.option("--screen", metavar="LABEL", help="The one label that --recall is for.")
@click.option(
    "--embedder",
    metavar="NAME",
    help="accurate: slower than the default, and better. Or any sentence-transformers model.",
)
@table_options
@click.option(
    "--random", is_flag=True, help="The labelled patents are a random sample of the export."
)
@click.option("--negatives", is_flag=True, help="A row without labels belongs to none of them.")
@click.option("--multilingual", is_flag=True, help="Use the multilingual embedder for English too.")
def init(folder: Path, random: bool, **options: Any) -> None:
    """Make a project in DIR. Without any file it uses the demo corpus."""
    from patsynth.decisions.access import log_file_changes
    from patsynth.project.creating import InitOptions, create_project

    if random and not options["documents"]:
        raise click.UsageError("--random needs labelled patents: name them with --documents.")
    lines, preset = create_project(folder, InitOptions(**options), _write_topics)
    if not (project := Project(folder)).params.data.is_demo:
        lines += log_file_changes(project, random=random)
    click.echo("\n".join([*lines, f"Made the project {folder} with the {preset} preset."]))
    if not str(folder.absolute()).isascii():
        click.echo(
            "Warning: DVC cannot queue experiments in a folder whose path has accents or other "
            "letters beyond ASCII. For a sweep, move the project first.",
            err=True,
        )
    exports = (Path(each).absolute() for each in options["unlabelled"] if Path(each).exists())
    click.echo(f"\nNext:\n  cd {shell_words(folder)}\n  patsynth run")
    click.echo(f"  patsynth predict {shell_words(str(next(exports, 'FILE')))} --out sorted.xlsx")
