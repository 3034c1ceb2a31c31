"""JSON Lines, or one JSON array. The columns are all the keys that any record has."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from patsynth_core.errors import InputError
from patsynth_readers.formats.sheet import Sheet, aligned
from patsynth_readers.formats.text import encoding_of, lines_of
from patsynth_readers.limits import MAX_RECORD_CHARACTERS

REMEDY = "Write one whole JSON object on each line."


def sheets(path: Path) -> list[Sheet]:
    encoding = encoding_of(path)
    is_array = next(filter(str.strip, lines_of(path, encoding)), "").lstrip().startswith("[")
    records = partial(_records, path, encoding, is_array)
    header = list({key: None for _, record in records() for key in record})
    return [
        Sheet(
            rows=lambda: aligned(records(), header),
            form=f"{encoding} JSON",
            unit="record" if is_array else "line",
            encoding=encoding,
            header=header,
        )
    ]


def _records(path: Path, encoding: str, is_array: bool) -> Iterator[tuple[int, dict[str, object]]]:
    for number, record in enumerate((_array if is_array else _lines)(path, encoding), start=1):
        if not isinstance(record, dict):
            raise InputError(f"{path}, record {number}: not a JSON object. {REMEDY}")
        yield number, record


def _lines(path: Path, encoding: str) -> Iterator[object]:
    for number, line in enumerate(lines_of(path, encoding), start=1):
        yield _parse(path, number, line.strip().lstrip("\ufeff") or "{}")


def _array(path: Path, encoding: str) -> Iterator[object]:
    if path.stat().st_size > MAX_RECORD_CHARACTERS:
        raise InputError(
            f"{path}: a JSON array is read whole, so its limit is "
            f"{MAX_RECORD_CHARACTERS / 1e6:g} MB. {REMEDY}"
        )
    yield from _parse(path, 1, "".join(lines_of(path, encoding)))


def _parse(path: Path, first_line: int, text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: not JSON ({error.msg}). {REMEDY}") from error
