"""patsynth compare"""

import json
from dataclasses import asdict
from typing import Any

import click

from patsynth.commands.options import here


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--arm",
    "arms",
    metavar="NAME",
    multiple=True,
    help="An arm, such as control or write. Give it twice for A's and B's. Default: the shipped.",
)
@click.option("--metric", type=click.Choice(["micro", "macro"]), help="Default: that of B.")
def compare(a: str, b: str, arms: tuple[str, ...], metric: str | None) -> None:
    """Test whether B beats A: two experiments, versions or commits, or `workspace`."""
    from patsynth.project.experiments import predictions_at
    from patsynth_core.errors import InputError
    from patsynth_core.progress import note
    from patsynth_experiment.predictions import BEST, paired_gain

    (project := here()).params  # noqa: B018  It says if this is no project.
    if len(arms := arms or (BEST,)) > 2:
        raise InputError("Give --arm once for both runs, or twice for A's and B's.")
    whole = predictions_at(project, a, arms[0]), predictions_at(project, b, arms[-1])
    before, after = whole[0].shared_with(whole[1])
    patents, labels = after.truth.shape
    if not (patents and labels):
        raise InputError(f"{a} and {b} share no {'label' if patents else 'tested patent'}.")
    if any(each.truth.shape != after.truth.shape for each in whole):
        note(f"They are compared on the {patents:,} patents and {labels:,} labels that they share.")
    if changed := (before.truth != after.truth).any(axis=1).sum():
        note(f"People's labels differ for {changed:,} patents. Those of {b} count for both runs.")
    chosen: Any = f"{metric}_f1" if metric else after.metric
    found = paired_gain(before, after, chosen)
    about = {"verdict": found.verdict, "metric": chosen, "patents": patents, "labels": labels}
    click.echo(json.dumps(asdict(found) | about))
