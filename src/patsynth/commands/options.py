"""Options that several commands share."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import click

from patsynth.project import Project, paths

Command = TypeVar("Command", bound=Callable[..., None])


def here() -> Project:
    """The project in the current folder, which commands hand to all that they call."""
    return Project(Path())


def _pairs(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"write {wrong[0]!r} as FIELD=HEADER, such as abstract=Summary")
    pairs = (value.partition("=") for value in values)
    return {field.strip().lower(): header for field, _, header in pairs}


class Share(click.ParamType[float]):
    """Such as 0.25 or 25%. With `inside`, neither 0 nor 1."""

    name = "share"

    def __init__(self, *, inside: bool = False) -> None:
        self._inside = inside

    def convert(self, value: object, param: object, ctx: object) -> float:
        with suppress(ValueError):
            text = str(value)
            share = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
            if 0 < share < 1 or (share in (0, 1) and not self._inside):
                return share
        ends = "above 0 and below 1" if self._inside else "from 0 to 1"
        raise click.BadParameter(f"write a share {ends}, such as 0.25, or a percentage: 25%")


def recall_option(text: str, default: float | None = None) -> Callable[[Command], Command]:
    return click.option(
        "--recall", metavar="R", type=Share(inside=True), default=default, help=text
    )


by_option = click.option(
    "--by", metavar="NAME", help="Who makes these decisions. Default: your login's name."
)
model_option = click.option(
    "--model",
    "folder",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default=paths.MODEL,
    show_default=True,
    help="The model's folder.",
)


def table_options(command: Command) -> Command:
    column = click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=HEADER",
        callback=_pairs,
        help="Name the column that holds id, title, abstract, claim, labels, codes, family, year, "
        "applicants, extra (further text), priority_year, filing_year, publication_year, office, "
        "legal_status, priority_countries or citations. Repeatable.",
    )
    sheet = click.option("--sheet", metavar="NAME", help="The sheet or dataset split to read.")
    return column(sheet(command))


def label_options(command: Command) -> Command:
    labels = click.option(
        "--labels", metavar="FILE", help="The taxonomy: label,name,parent[,description]."
    )
    from_codes = click.option(
        "--labels-from-codes",
        type=click.Choice(["section", "class", "subclass", "group", "subgroup"]),
        help="Take the labels from the IPC or CPC codes, at this depth.",
    )
    return labels(from_codes(command))
