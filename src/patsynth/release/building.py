"""Writing a release's files."""

import importlib.metadata
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow
import pyarrow.parquet

from patsynth.project import paths
from patsynth.project.sheets import write_csv
from patsynth.release import layout
from patsynth.release.cards import Cards
from patsynth.release.contents import Contents
from patsynth.release.model import write_released_model
from patsynth.release.record import Record, Summary, hashes
from patsynth_core.documents import SyntheticDocument
from patsynth_core.files import file_digest, write_json, write_json_lines, write_text
from patsynth_core.storage import document_row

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


def build(folder: Path, contents: Contents, version: str) -> Summary:
    folder.mkdir()
    scores, metrics = _write_model(folder / layout.MODEL, contents), contents.metrics
    cards = Cards(contents, version, scores)
    _write_labels_and_splits(folder, contents)
    if contents.rows:
        _write_corpus(
            folder, contents.rows, {"version": version, **cards.terms(layout.CORPUS.name)}
        )
        _write_labels_and_splits(folder / layout.CORPUS, contents)
        if layout.LEAKAGE.stem in contents.findings:
            table = contents.project / paths.STUDIES / layout.LEAKAGE.name
            shutil.copyfile(table, folder / layout.LEAKAGE)
    if contents.model_labelled:
        labelled = [(each.id, each.labels) for each in contents.model_labelled]
        write_csv(folder / layout.MODEL_LABELS, ("id", "labels"), labelled)
    for part in artifacts(contents):
        write_text(folder / part / layout.CARD, cards.render(part, hashes(folder / part)))
    write_text(folder / layout.CARD, cards.render("release", hashes(folder)))
    record = Record(
        version=version,
        patsynth=importlib.metadata.version("patsynth"),
        synthetic=True,
        rows=len(contents.rows),
        dropped=contents.dropped,
        metrics=metrics,
        released_model=scores,
        files=hashes(folder),
    )
    write_json(folder / layout.RECORD, record.model_dump())
    return Summary(
        version=version,
        verdict=metrics["verdict"],
        gain=metrics["gain"],
        micro_f1=scores["micro_f1"] if scores else None,
        macro_f1=scores["macro_f1"] if scores else None,
        rows=record.rows,
        record_sha256=file_digest(folder / layout.RECORD),
        uses=contents.verdict_by_use,
    )


def artifacts(contents: Contents) -> list[str]:
    parts = {layout.MODEL: not contents.options.corpus_only, layout.CORPUS: contents.rows}
    return [part.name for part, is_there in parts.items() if is_there]


def _write_model(folder: Path, contents: Contents) -> dict[str, float] | None:
    """Returns the scores of what was written."""
    if contents.options.corpus_only:
        return None
    return write_released_model(
        folder, contents.project, with_patents=contents.options.with_patents
    )


def _write_corpus(
    folder: Path, corpus: Sequence[SyntheticDocument], about: Mapping[str, object]
) -> None:
    rows = [{name: row[name] for name in COLUMNS} for row in map(document_row, corpus)]
    write_json_lines(folder / layout.JSON_LINES, rows)
    schema = pyarrow.schema(COLUMNS, metadata={"synthetic": "true", **about})
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, schema), folder / layout.PARQUET)


def _write_labels_and_splits(folder: Path, contents: Contents) -> None:
    prepared = contents.prepared
    labels = [(each.id, each.name, each.parent, each.description) for each in prepared.taxonomy]
    write_csv(folder / layout.LABELS, ("label", "name", "parent", "description"), labels)
    split = prepared.split
    parts = {name: split.part(name) for name in sorted(set(split.part_of.values()))}
    parts["unlabelled"] = prepared.pool
    ids = {name: sorted(each.id for each in patents) for name, patents in parts.items()}
    counts = {name: len(patents) for name, patents in parts.items()}
    write_json(folder / layout.SPLITS, ids if contents.names_patents else counts)
