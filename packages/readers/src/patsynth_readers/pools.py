"""Files of unlabelled patents, parsed once for each content and then taken from the memo."""

import json
import zlib
from contextlib import closing
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from patsynth_core.code import code_digest
from patsynth_core.documents import Document
from patsynth_core.files import file_digest
from patsynth_core.memo import Memo, content_key
from patsynth_readers.answers import Says
from patsynth_readers.labelling import load
from patsynth_readers.records import LoadedFile, Record
from patsynth_readers.rows import RowStream
from patsynth_readers.table import Table, Tally

KIND = "export"
SMALLEST_BYTES = 100_000
ROWS_PER_ENTRY = 5000
FIELDS = [each.name for each in fields(Document)]


def load_pool(table: Table, memo_file: Path | None = None) -> LoadedFile:
    stream, path = RowStream(table), Path(table.source)
    if not (memo_file and path.is_file() and path.stat().st_size >= SMALLEST_BYTES):
        return load(stream, None, count_labels=False)
    layout = [table.sheet.name, table.header_number, table.header_end, table.columns]
    key = content_key(file_digest(path), path.suffix, layout, code_digest("patsynth_readers"))
    with closing(Memo(memo_file)) as memo:
        if (records := _remembered(table, memo, key)) is not None:
            return LoadedFile(stream, records)
        file = load(stream, None, count_labels=False)
        _remember(file, memo, key)
    return file


def _remember(file: LoadedFile, memo: Memo, key: str) -> None:
    starts = range(0, len(file.records), ROWS_PER_ENTRY)
    for part, start in enumerate(starts):
        rows = list(map(_row, file.records[start : start + ROWS_PER_ENTRY]))
        memo.put(KIND, [(f"{key}-{part}", zlib.compress(json.dumps(rows).encode(), 1))])
    memo.put(KIND, [(key, json.dumps([len(starts), astuple(file.stream.table.tally)]).encode())])


def _remembered(table: Table, memo: Memo, key: str) -> list[Record] | None:
    if not (head := memo.get(KIND, key)):
        return None
    parts, tally = json.loads(head)
    records: list[Record] = []
    for part in range(parts):
        if not (rows := memo.get(KIND, f"{key}-{part}")):
            return None
        records += map(_record, json.loads(zlib.decompress(rows)))
    table.tally = Tally(*tally)
    return records


def _row(each: Record) -> list[object]:
    document = [getattr(each.document, name) for name in FIELDS]
    numbers = [each.relatives, each.other_cells, each.application]
    return [each.number, document, each.has_id, each.certain_id, *numbers]


def _record(row: list[Any]) -> Record:
    number, values, has_id, certain, relatives, *others = row
    tupled: list[Any] = [tuple(each) if isinstance(each, list) else each for each in values]
    document = Document(**dict(zip(FIELDS, tupled, strict=True)))
    return Record(number, document, has_id, Says.NOTHING, certain, tuple(relatives), *others)
