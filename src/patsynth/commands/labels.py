"""patsynth labels"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from patsynth.commands.upgrade import upgraded

if TYPE_CHECKING:
    from patsynth.decisions.label_editor import LabelEditor
    from patsynth.decisions.recorder import Recorder


@click.group(invoke_without_command=True)
@click.pass_context
def labels(context: click.Context) -> None:
    """List the labels with their counts, or edit them. Decisions and the model follow."""
    if context.invoked_subcommand is None:
        context.invoke(list_labels)


@labels.command("list")
def list_labels() -> None:
    """Show the hierarchy, and how many patents people gave each label."""
    from patsynth.decisions.access import current_decisions
    from patsynth.decisions.exports import label_lines

    click.echo("\n".join(label_lines(current_decisions(upgraded()))))


@labels.command()
@click.argument("label")
@click.option("--parent", metavar="LABEL", help="The label that it belongs under.")
@click.option("--name", help="What people read, if LABEL is a code.")
@click.option("--description", default="", metavar="TEXT", help="A scope note.")
@click.option("--query", default="", metavar="TEXT", help="A search that finds its patents.")
def add(label: str, name: str | None, parent: str | None, description: str, query: str) -> None:
    """Add a label. Earlier decisions do not count as no for it until you confirm them."""
    _edit(lambda editor: editor.add(label, name, parent, description, query))


@labels.command()
@click.argument("names", metavar="LABEL...", nargs=-1, required=True)
def confirm(names: tuple[str, ...]) -> None:
    """Let the decisions made before LABEL was added count as no for it."""
    _edit(lambda editor: editor.confirm(names))


@labels.command()
@click.argument("label")
@click.argument("text")
def describe(label: str, text: str) -> None:
    """Give a label a scope note, in place of the one it has."""
    _edit(lambda editor: editor.describe(label, text))


@labels.command(context_settings={"ignore_unknown_options": True})
@click.argument("label")
@click.argument("text")
def query(label: str, text: str) -> None:
    """Give a label a search query, whose hits are evidence for it. An empty TEXT removes it."""
    _edit(lambda editor: editor.set_query(label, text))


@labels.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Give a label another name, or another code if OLD is its code."""
    _edit(lambda editor: editor.rename(old, new))


@labels.command()
@click.argument("names", metavar="LABEL...", nargs=-1, required=True)
@click.argument("into")
def merge(names: tuple[str, ...], into: str) -> None:
    """Fold each LABEL, with its patents and the labels below it, into the last one named."""
    _edit(lambda editor: editor.merge(names, into))


@labels.command()
@click.argument("label")
@click.argument("parent", required=False)
@click.option("--top", is_flag=True, help="Give it no parent.")
def move(label: str, parent: str | None, top: bool) -> None:
    """Put LABEL under PARENT."""
    if bool(parent) == top:
        raise click.UsageError("Name the new PARENT, or give --top.")
    _edit(lambda editor: editor.move(label, parent))


@labels.command()
@click.argument("label")
def drop(label: str) -> None:
    """Remove a label. Its patents, and the labels below it, go to its parent."""
    _edit(lambda editor: editor.drop(label))


@labels.command()
@click.argument("out", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--all", "everything", is_flag=True, help="Every decision ever made, oldest first.")
@click.option("--at", metavar="REV", help="As an experiment, tag or commit read them.")
def export(out: Path, everything: bool, at: str | None) -> None:
    """Write each patent's latest decision to a .csv or .xlsx file."""
    from patsynth.decisions import exports
    from patsynth.decisions.access import current_decisions
    from patsynth.decisions.current import Decisions
    from patsynth.decisions.snapshots import history_at
    from patsynth.patents.table import PatentTable

    decisions = current_decisions(project := upgraded())
    if at:
        decisions = Decisions(PatentTable(), history_at(project, at))
    rows = exports.export(decisions, out, everything=everything)
    click.echo(f"Wrote {rows:,} decisions to {out}")


@labels.command()
def undo() -> None:
    """Take back the latest import or edit. Again, and it takes back the one before."""
    from patsynth.decisions.undo import undo_latest

    _record(lambda recorder: [undo_latest(recorder)])


def _edit(change: Callable[["LabelEditor"], Iterable[str]]) -> None:
    from patsynth.decisions.label_editor import edit_labels

    _record(lambda recorder: edit_labels(recorder, change))


def _record(change: Callable[["Recorder"], list[str]]) -> None:
    from patsynth.decisions.access import recording

    with recording(upgraded()) as recorder:
        said = change(recorder)
    click.echo("\n".join([*recorder.lines, *said, "", "Next:", "  patsynth run"]))
