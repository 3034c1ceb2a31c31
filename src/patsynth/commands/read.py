"""patsynth read"""

import json
from typing import Any

import click

from patsynth.commands.options import label_options, table_options


@click.command()
@click.argument("file")
@label_options
@table_options
def read(file: str, labels: str | None, **options: Any) -> None:
    """Show what is understood of FILE: one JSON object per patent."""
    from patsynth.project.params import read_settings
    from patsynth_core.documents import FACTS
    from patsynth_core.progress import note
    from patsynth_core.storage import document_row
    from patsynth_readers import read_file, read_taxonomy

    reading = read_file(file, read_settings(**options), read_taxonomy(labels) if labels else None)
    for document in reading.documents:
        row = document_row(document) | {
            name: getattr(document, name) for name in (*FACTS, "language")
        }
        click.echo(json.dumps(row, ensure_ascii=False).encode())
    for line in reading.summary.lines():
        note(line)
    for warning in reading.summary.warnings:
        note(f"Warning: {warning}")
