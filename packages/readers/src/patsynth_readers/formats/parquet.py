"""Parquet files, read a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

from patsynth_readers.formats.sheet import RawRow, Sheet, aligned
from patsynth_readers.limits import check_size


def sheets(path: Path) -> list[Sheet]:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        header = file.schema_arrow.names
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(str(path), sum(group.total_byte_size for group in groups), " unpacked")

    def rows() -> Iterator[RawRow]:
        with pyarrow.parquet.ParquetFile(path) as file:
            batches = file.iter_batches(batch_size=256)
            records = (record for batch in batches for record in batch.to_pylist())
            yield from aligned(enumerate(records, start=1), header)

    return [Sheet(rows=rows, form="Parquet", header=header)]
