"""patsynth add"""

from itertools import chain
from pathlib import Path

import click

from patsynth import project


@click.command()
@click.argument("file")
@click.option("--unlabelled", is_flag=True, help="Add FILE to the patents still to be sorted.")
def add(file: str, unlabelled: bool) -> None:
    """Add newly labelled patents to the project in this folder.

    A corrected file takes the place of its earlier copy, if it has the same name and still labels
    that copy's patents.
    """
    from patsynth.project.inputs import (
        copy_in,
        read_data,
        read_with,
        read_with_labelled,
        track_inputs,
        understood,
    )
    from patsynth.project.params import editing, load_params
    from patsynth_core.errors import InputError

    data, role = load_params().data, "unlabelled" if unlabelled else "documents"
    if not data.documents:
        raise InputError(
            "This project uses the demo. Make your own with `patsynth init --documents`."
        )
    if unlabelled:
        inputs, outdated = read_with(data, role, file), None
    else:
        known = read_data(data)
        inputs, outdated = read_with_labelled(data, known, file)
        if set(chain(*known.labelled)).issuperset(chain(*inputs.labelled)):
            remedy = "Fill in its column 'labels' and save it, or add it with --unlabelled."
            refusal = f"{file} brings no new labels. {remedy}"
            raise InputError("\n".join([*understood(inputs), refusal]))
    lines = understood(inputs)
    kept = [source for source in getattr(data, role) if source != outdated]
    with editing(project.PARAMS) as params:
        params["data"][role] = [*kept, copy_in(file, Path())]
    if outdated:
        lines.append(f"{file} replaces {outdated}, which is kept but no longer read.")
    track_inputs(Path())
    click.echo("\n".join([*lines, "", "Next:", "  patsynth run"]))
