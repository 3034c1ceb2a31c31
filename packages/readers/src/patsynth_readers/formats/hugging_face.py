"""Hugging Face datasets, by folder or by name. Each split is a sheet."""

import atexit
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from patsynth_readers.formats.sheet import RawRow, Sheet

SAVED_TO_DISK = ("state.json", "dataset_dict.json")


def sheets(source: str) -> list[Sheet]:
    loaded = _load(source)
    splits = loaded if isinstance(loaded, dict) else {"": loaded}
    return [
        Sheet(
            rows=partial(_rows, split),
            form="Hugging Face dataset",
            name=str(name),
            header=split.column_names,
        )
        for name, split in splits.items()
    ]


def _load(source: str) -> Any:
    import datasets  # type: ignore[import-untyped, unused-ignore]

    if not Path(source).is_dir():
        return datasets.load_dataset(source)
    if any(Path(source, name).is_file() for name in SAVED_TO_DISK):
        return datasets.load_from_disk(source)
    # The shared cache knows a folder by its name and its card, and would give another one's rows.
    cache = mkdtemp(prefix="patsynth-")
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
    return datasets.load_dataset(source, cache_dir=cache)


def _rows(split: Any) -> Iterator[RawRow]:
    features = [(name, split.features[name]) for name in split.column_names]
    for number, record in enumerate(split.with_format(None), start=1):
        yield RawRow(number, [_named(record[name], feature) for name, feature in features])


def _named(value: object, feature: Any) -> object:
    """Replace class numbers by their names. A dataset stores no class as -1."""
    if isinstance(value, list) and hasattr(feature, "feature"):
        return [_named(each, feature.feature) for each in value]
    if isinstance(value, int) and hasattr(feature, "int2str"):
        return feature.int2str(value) if value >= 0 else None
    return value
