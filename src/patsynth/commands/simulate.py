"""patsynth simulate"""

import json
from dataclasses import asdict
from typing import Any

import click

from patsynth.commands.options import here, recall_option, table_options


@click.command()
@click.argument("file")
@recall_option("The share of the relevant patents to find. Default: 0.95.", default=0.95)
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="For the first picks.")
@click.option("--screen", metavar="LABEL", help="The one label to find. Default: any.")
@click.option("--labels", metavar="FILE", help="The taxonomy, with names and scope notes.")
@click.option("--negatives", is_flag=True, help="A row without labels belongs to none of them.")
@table_options
def simulate(file: str, recall: float, seed: int, **options: Any) -> None:
    """Replay screening on a fully labelled FILE, and print each patent in the order read."""
    from patsynth.suggest.simulation import replay

    for each in replay(here(), file, recall, seed, **options):
        click.echo(json.dumps(asdict(each), ensure_ascii=False).encode())
