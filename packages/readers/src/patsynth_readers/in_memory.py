"""Patents that a Python program holds: documents, texts, dicts or a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from patsynth_core.documents import FACTS, Document
from patsynth_core.errors import InputError
from patsynth_readers.formats.sheet import Sheet, aligned
from patsynth_readers.rows import RowStream, open_patents
from patsynth_readers.settings import ReadSettings

Patents = Iterable[Document | str | Mapping[str, Any]]

ROWS_AT_ONCE = 2000
# How pandas prints an empty cell.
EMPTY = ("nan", "NaT", "<NA>")
NONE = (None, ())
FIELDS = ("id", "title", "abstract", "claim", "codes", "family", "year", "applicants", *FACTS)


def as_documents(patents: Patents) -> Iterator[Document]:
    """Yield a document for each patent. One without an id gets its place, counted from 1."""
    numbered = enumerate(_each(patents), start=1)
    for are_documents, run in groupby(numbered, lambda each: isinstance(each[1], Document)):
        while batch := list(islice(run, ROWS_AT_ONCE)):
            if are_documents:
                yield from (document for _, document in batch)
                continue
            rows = as_rows([patent for _, patent in batch]).identified()
            for (place, _), (row, identity) in zip(batch, rows, strict=True):
                yield replace(row.document, id=identity.id or str(place))


def as_rows(patents: Patents, settings: ReadSettings | None = None) -> RowStream:
    """Read the patents like a file whose header is the dicts' keys. A text is an abstract."""
    # The added cell keeps an empty patent from being skipped as a blank row.
    given = list(_each(patents))
    rows = [_cells(each) | {"given in Python": "-"} for each in given]
    header = list(dict.fromkeys(key for row in rows for key in row)) or ["title"]
    sheet = Sheet(
        rows=lambda: aligned(enumerate(rows, 1), header),
        form="Python",
        header=header,
        one_office=all(isinstance(each, Document) for each in given),
    )
    return RowStream(open_patents("The patents", settings or ReadSettings(), sheets=[sheet]))


def _each(patents: Any) -> Iterable[Any]:
    if hasattr(patents, "columns"):
        return list(patents.to_dict("records"))
    return [patents] if isinstance(patents, Document | str | Mapping) else patents


def _cells(patent: object) -> dict[str, object]:
    if isinstance(patent, str):
        return {"abstract": patent}
    if isinstance(patent, Document):
        cells = {name: getattr(patent, name) for name in FIELDS}
        return {name: cell for name, cell in cells.items() if name not in FACTS or cell not in NONE}
    if isinstance(patent, Mapping):
        return {str(key): None if repr(each) in EMPTY else each for key, each in patent.items()}
    raise InputError(f"A patent must be a Document, a text or a dict, not {type(patent).__name__}.")
