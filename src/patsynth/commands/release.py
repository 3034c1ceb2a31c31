"""patsynth release, releases, promote and pull"""

from pathlib import Path
from typing import Any

import click

from patsynth.commands.options import here
from patsynth_core.console import shell_words


@click.command()
@click.argument("version")
@click.option("--licence", metavar="ID", help="The release's licence, such as cc-by-4.0.")
@click.option("--corpus-only", is_flag=True, help="Leave the model out.")
@click.option("--with-paraphrases", is_flag=True, help="Also release rewrites of real patents.")
@click.option(
    "--with-patents",
    is_flag=True,
    help="Release your patents' ids, and the project's own model with their vectors and labels.",
)
@click.option(
    "--with-model-labels", is_flag=True, help="Release the labels that an LLM gave your patents."
)
def release(version: str, **options: Any) -> None:
    """Build, commit and tag the current run as VERSION, such as v1.0.0."""
    from patsynth.release.contents import ReleaseOptions
    from patsynth.release.releasing import make_release

    for line in make_release(here(), version, ReleaseOptions(**options)):
        click.echo(line)


@click.command()
@click.argument("repo", default=".")
def releases(repo: str) -> None:
    """List the releases of this project, or of REPO, with their verdicts."""
    from patsynth.release.listing import release_table
    from patsynth.release.source import opened

    with opened(repo) as folder:
        click.echo("\n".join(release_table(folder)))


@click.command()
@click.argument("version")
@click.argument("stage")
def promote(version: str, stage: str) -> None:
    """Make VERSION the release in STAGE, such as prod."""
    from patsynth.release.tags import Registry, version_name

    name = version_name(version)
    Registry(here().folder).promote(name, stage)
    click.echo(f"{name} is in {stage}.\n\nNext:\n  git push --follow-tags")


@click.command()
@click.argument("repo")
@click.option("--version", metavar="VERSION", help="A version or a stage. Default: the highest.")
@click.option(
    "--out", metavar="DIR", required=True, type=click.Path(path_type=Path), help="A new folder."
)
def pull(repo: str, version: str | None, out: Path) -> None:
    """Download and verify a release from REPO, a git URL or a project's folder."""
    from patsynth.release import layout
    from patsynth.release.pulling import pull_release

    pulled = pull_release(repo, version, out)
    click.echo(f"Pulled {pulled} into {out}. Every file matches its SHA-256.\n\nNext:")
    if (out / layout.MODEL).exists():
        click.echo(f"  patsynth predict FILE --model {shell_words(out / layout.MODEL)}")
    if (out / layout.CORPUS).exists():
        corpus = shell_words(out / layout.PARQUET)
        labels = shell_words(out / layout.LABELS)
        click.echo(f"  patsynth init DIR --documents FILE --labels {labels} --synthetic {corpus}")
