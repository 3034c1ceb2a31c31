"""patsynth memo"""

import shutil
from pathlib import Path

import click

from patsynth.commands.options import here

PAID_FOR = "completion"
# These say whose the completions are, so they stay and go with them.
IDENTITIES = "identity"


@click.command()
@click.option("--prune", is_flag=True, help="Delete all but the completions, which may cost money.")
@click.option("--prune-completions", is_flag=True, help="Delete the completions.")
def memo(prune: bool, prune_completions: bool) -> None:
    """Check the finished work that this project keeps and show its size, or free its space."""
    from contextlib import closing

    from rich.filesize import decimal

    from patsynth_core.memo import Memo

    (project := here()).params  # noqa: B018  It says if this is no project.
    path, models = project.memo_path, project.tuned_models
    with closing(Memo(path)) as store:
        store.repair()
        if prune or prune_completions:
            paid = {PAID_FOR, IDENTITIES}
            before, others = _size(path.parent), set(store.sizes()) - paid
            store.prune([*(others if prune else ()), *(paid if prune_completions else ())])
            if prune and models.exists():
                shutil.rmtree(models)
            click.echo(f"Freed {decimal(before - _size(path.parent))}.")
        sizes = store.sizes()
    sizes.pop(IDENTITIES, None)
    if tuned := list(models.glob("*")):
        sizes["tuned model"] = len(tuned), _size(models)
    for kind, (count, size) in sizes.items():
        click.echo(f"{kind + 's':16}{count:>10,}{decimal(size):>12}")
    click.echo(f"{'on disk':26}{decimal(_size(path.parent)):>12}  {path.parent}")


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
