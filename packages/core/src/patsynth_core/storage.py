"""Documents and taxonomies as the pipeline stores them."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from patsynth_core.documents import FACTS, Document, SyntheticDocument
from patsynth_core.files import write_json, write_json_lines, write_text
from patsynth_core.taxonomy import Label, Taxonomy

CORPUS_FORMAT = 1
# These are written only where they have a value.
OPTIONAL_KEYS = (*FACTS, "unasked", "picked")
BLANK = Document(id="")


def document_row(document: Document) -> dict[str, Any]:
    row = {name: getattr(document, name) for name in document.__dataclass_fields__}
    for name in OPTIONAL_KEYS:
        if row[name] == getattr(BLANK, name):
            del row[name]
    if isinstance(document, SyntheticDocument):
        row |= {"synthetic": True, "format": CORPUS_FORMAT}
    return row


def row_document(row: dict[str, Any]) -> Document:
    kind = SyntheticDocument if row.pop("synthetic", False) else Document
    row.pop("format", None)
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in row.items()
    }
    return kind(**fields)


def save_documents(path: Path, documents: Iterable[Document]) -> None:
    write_json_lines(path, map(document_row, documents))
    if not path.stat().st_size:  # DVC warns of an empty file.
        write_text(path, "\n")


def load_documents(path: Path) -> list[Document]:
    with path.open(encoding="utf-8") as file:
        return [row_document(json.loads(line)) for line in file if line != "\n"]


def load_corpus(path: Path) -> list[SyntheticDocument]:
    return [each for each in load_documents(path) if isinstance(each, SyntheticDocument)]


def load_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def save_taxonomy(path: Path, taxonomy: Taxonomy) -> None:
    write_json(path, [asdict(label) for label in taxonomy])


def load_taxonomy(path: Path) -> Taxonomy:
    return Taxonomy(Label(**row) for row in load_json(path))
