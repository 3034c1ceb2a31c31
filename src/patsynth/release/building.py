"""Writing a release's files."""

import importlib.metadata
from collections.abc import Sequence
from pathlib import Path

import pyarrow
import pyarrow.parquet

from patsynth import project
from patsynth.project.sheets import write_csv
from patsynth.release import layout
from patsynth.release.cards import Cards
from patsynth.release.contents import Contents
from patsynth.release.record import Record, Summary, hashes, sha256
from patsynth_core.documents import SyntheticDocument
from patsynth_core.files import write_json, write_json_lines, write_text
from patsynth_core.storage import document_row
from patsynth_train.saving import copy_without_text

TEXT, TEXTS = pyarrow.string(), pyarrow.list_(pyarrow.string())
# Only these leave: the further columns of a supplied corpus may hold anything.
COLUMNS = {
    **dict.fromkeys(("id", "title", "abstract", "claim"), TEXT),
    **dict.fromkeys(("labels", "codes"), TEXTS),
    "family": TEXT,
    "synthetic": pyarrow.bool_(),
    **dict.fromkeys(("generator", "strategy", "prompt_family"), TEXT),
    "source_ids": TEXTS,
    "format": pyarrow.int64(),
}


def build(folder: Path, contents: Contents, version: str, licence: str | None) -> Summary:
    cards = Cards(contents, version, licence)
    copy_without_text(project.MODEL, folder / layout.MODEL)
    _write_labels_and_splits(folder, contents)
    if contents.rows:
        _write_corpus(folder, contents.rows, version)
        _write_labels_and_splits(folder / layout.CORPUS, contents)
    for part in artifacts(contents):
        write_text(folder / part / layout.CARD, cards.render(part, hashes(folder / part)))
    write_text(folder / layout.CARD, cards.render("release", hashes(folder)))
    metrics = contents.metrics
    record = Record(
        version=version,
        patsynth=importlib.metadata.version("patsynth"),
        synthetic=True,
        rows=len(contents.rows),
        dropped=contents.dropped,
        metrics=metrics,
        files=hashes(folder),
    )
    write_json(folder / layout.RECORD, record.model_dump())
    return Summary(
        verdict=metrics["verdict"],
        gain=metrics["gain"],
        micro_f1=metrics["best"]["micro_f1"],
        rows=record.rows,
        record_sha256=sha256(folder / layout.RECORD),
    )


def artifacts(contents: Contents) -> list[str]:
    return [layout.MODEL.name, *([layout.CORPUS.name] if contents.rows else [])]


def _write_corpus(folder: Path, corpus: Sequence[SyntheticDocument], version: str) -> None:
    rows = [{name: row[name] for name in COLUMNS} for row in map(document_row, corpus)]
    write_json_lines(folder / layout.JSON_LINES, rows)
    schema = pyarrow.schema(COLUMNS, metadata={"synthetic": "true", "version": version})
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, schema), folder / layout.PARQUET)


def _write_labels_and_splits(folder: Path, contents: Contents) -> None:
    prepared = contents.prepared
    labels = [(each.id, each.name, each.parent, each.description) for each in prepared.taxonomy]
    write_csv(folder / layout.LABELS, ("label", "name", "parent", "description"), labels)
    split = prepared.split
    parts = {name: split.part(name) for name in sorted(set(split.part_of.values()))}
    parts["unlabelled"] = prepared.pool
    ids = {name: sorted(each.id for each in patents) for name, patents in parts.items()}
    write_json(folder / layout.SPLITS, ids)
