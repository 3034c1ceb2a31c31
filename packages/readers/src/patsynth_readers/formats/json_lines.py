"""JSON Lines, or one JSON value. The columns are all the keys that any record has."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from patsynth_core.errors import InputError
from patsynth_readers.aliases import PATENT_ALIASES
from patsynth_readers.formats.sheet import Sheet, aligned
from patsynth_readers.formats.text import encoding_of, lines_of
from patsynth_readers.headers import find_columns
from patsynth_readers.limits import MAX_RECORD_CHARACTERS, check_column_count

REMEDY = "Write one whole JSON object on each line."
DEEPEST_KEY = 4
MOST_KEYS = 50
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
TEXTS = {"title", "abstract", "claim"}

Keys = tuple[str, ...]
Values = Callable[[], Iterable[tuple[int, Any]]]


def sheets(path: Path) -> list[Sheet]:
    """A sheet for each list of patents. They may lie under some keys, or be keyed by number."""
    encoding = encoding_of(path)
    values: Values
    if in_lines := _is_in_lines(path, encoding):
        values = partial(_lines, path, encoding)
    else:
        whole = _whole(path, encoding)
        values = partial(enumerate, whole if isinstance(whole, list) else [whole], 1)
    first = next((value for _, value in values() if value), None)
    places: list[Keys | None] = list(islice(_places(first, ()), MOST_KEYS))
    found = []
    for keys in places or [None]:
        records = partial(_records, path, values, keys)
        header: dict[str, object] = {}
        for _, record in records():
            if not header.keys() >= record.keys():
                header |= dict.fromkeys(record)
                check_column_count(str(path), len(header))
        found.append(
            Sheet(
                rows=partial(_aligned, records, list(header)),
                form=f"{encoding} JSON",
                unit="line" if in_lines and keys is None else "record",
                name=".".join(keys or ()),
                encoding=encoding,
                header=list(header),
            )
        )
    return found


def _aligned(records: Values, header: list[str]) -> Iterator[Any]:
    return aligned(records(), header)


def _places(value: object, keys: Keys) -> Iterator[Keys]:
    """The keys that lead to collections of patents."""
    if isinstance(value, dict) and value and len(keys) < DEEPEST_KEY:
        if _is_by_column(value) or _is_by_number(value):
            yield keys
        elif not _is_a_patent(value):
            for key, inner in value.items():
                if not _fields([key]) - {"id"}:
                    yield from _places(inner, (*keys, key))
    elif keys and isinstance(value, list) and value and _has_text(value[0]):
        yield keys


def _has_text(record: object) -> bool:
    return isinstance(record, dict) and bool(_fields(record) & TEXTS)


def _fields(keys: Iterable[str]) -> set[str]:
    return set(find_columns(list(keys), PATENT_ALIASES, {}))


def _is_a_patent(record: Mapping[str, object]) -> bool:
    """Whether it has a text, and a number or second text. A search's answer has only a title."""
    fields = _fields(record)
    return bool(fields & TEXTS) and len(fields & {"id", *TEXTS}) > 1


def _is_by_number(value: Mapping[str, object]) -> bool:
    return all(
        isinstance(each, dict | None) and re.search(r"\d", key) for key, each in value.items()
    )


def _is_by_column(value: Mapping[str, object]) -> bool:
    """pandas writes `{"title": {"0": ..., "1": ...}, ...}` unless it is told otherwise."""
    return all(
        isinstance(each, dict) and each and all(re.search(r"\d", key) for key in each)
        for each in value.values()
    ) and _has_text(value)


def _records(path: Path, values: Values, keys: Keys | None) -> Iterator[tuple[int, Any]]:
    found = values()
    if keys is not None:
        found = enumerate((each for _, value in found for each in _under(value, keys)), start=1)
    for number, record in found:
        if not isinstance(record, dict):
            raise InputError(f"{path}, record {number}: not a JSON object. {REMEDY}")
        yield number, record


def _under(value: Any, keys: Keys) -> Iterable[object]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else value
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value] * (value is not None)
    if _is_by_column(value):
        rows = {row: None for column in value.values() for row in column}
        index = {row: {} if row.isdigit() and len(row) < 6 else {"id": row} for row in rows}
        return (index[row] | {name: each.get(row) for name, each in value.items()} for row in rows)
    return (
        {"id": key} | each if isinstance(each, dict) else each or {} for key, each in value.items()
    )


def _is_in_lines(path: Path, encoding: str) -> bool:
    first = next(filter(str.strip, lines_of(path, encoding)), "").strip()
    return first.startswith("{") and first.endswith("}")


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(lines_of(path, encoding), start=1):
        yield number, _parse(path, number, line.strip().lstrip("\ufeff") or "{}")


def _whole(path: Path, encoding: str) -> object:
    if path.stat().st_size > MAX_RECORD_CHARACTERS:
        raise InputError(
            f"{path}: one JSON array or object is read whole, so its limit is "
            f"{MAX_RECORD_CHARACTERS / 1e6:g} MB. {REMEDY}"
        )
    return _parse(path, 1, "".join(lines_of(path, encoding)))


def _parse(path: Path, first_line: int, text: str) -> object:
    try:
        value = json.loads(text, strict=False)
        if ESCAPED_SURROGATE.search(text):
            # Half of a pair is no character, and no file could be written with it.
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: not JSON ({error.msg}). {REMEDY}") from error
    except RecursionError as error:
        raise InputError(f"{path}, line {first_line}: nested too deeply. {REMEDY}") from error
    return value
