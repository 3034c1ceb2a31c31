"""Hugging Face datasets, by folder or by name. Each split is a sheet."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from patsynth_readers.formats.sheet import RawRow, Sheet

SAVED_TO_DISK = ("state.json", "dataset_dict.json")


def sheets(source: str) -> list[Sheet]:
    import datasets  # type: ignore[import-untyped, unused-ignore]

    saved = any(Path(source, name).is_file() for name in SAVED_TO_DISK)
    loaded = datasets.load_from_disk(source) if saved else datasets.load_dataset(source)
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


def _rows(split: Any) -> Iterator[RawRow]:
    features = [(name, split.features[name]) for name in split.column_names]
    for number, record in enumerate(split.with_format(None), start=1):
        yield RawRow(number, [_named(record[name], feature) for name, feature in features])


def _named(value: object, feature: Any) -> object:
    """Class labels are stored as numbers, with -1 for none."""
    if isinstance(value, list) and hasattr(feature, "feature"):
        return [_named(each, feature.feature) for each in value]
    if isinstance(value, int) and hasattr(feature, "int2str"):
        return feature.int2str(value) if value >= 0 else None
    return value
