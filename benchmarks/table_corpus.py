"""Labelled corpora for any taxonomy, cut from the demo's table by its CPC symbols."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as parquet

from patsynth_core.documents import Document
from patsynth_core.errors import SettingsError
from patsynth_core.imbalance import cover_labels
from patsynth_core.memo import stable_seed
from patsynth_core.near_copies import family_groups
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.settings import DemoSettings
from stratify import stratified_parts

# The table has no family ids, so texts this alike stand in for a family.
SAME_FAMILY = 0.8


def table_patents(table: Path, taxonomy: Taxonomy) -> Iterator[Document]:
    """Each utility patent once, with the subclasses and main groups that the taxonomy has."""
    seen = set()
    for batch in parquet.ParquetFile(table).iter_batches(batch_size=4096):
        for row in batch.to_pylist():
            abstract, codes = row["patent_abstract"], row["cpc_group"]
            if row["patent_type"] != "utility" or not abstract or not codes or abstract in seen:
                continue
            seen.add(abstract)
            symbols = {symbol for code in codes for symbol in (code[:4], code.partition("/")[0])}
            yield Document(
                id=f"US{row['patent_id']}",
                title=row["patent_title"],
                abstract=abstract,
                labels=taxonomy.with_ancestors(symbols & taxonomy.column.keys()),
                codes=tuple(codes),
            )


class Corpus(NamedTuple):
    taxonomy: Taxonomy
    train: list[Document]
    validation: list[Document]
    test: list[Document]
    unlabelled: list[Document]


def cut_corpus(table: Path, taxonomy: Taxonomy, sizes: DemoSettings, seed: int) -> Corpus:
    patents = [patent for patent in table_patents(table, taxonomy) if patent.labels]
    patents.sort(key=lambda patent: stable_seed(seed, patent.id))
    _, firsts = np.unique(family_groups(patents, SAME_FAMILY), return_index=True)
    patents = [patents[row] for row in sorted(firsts)]
    spare = len(patents) - sizes.validation - sizes.test
    if spare < sizes.train + sizes.unlabelled:
        raise SettingsError(
            f"The demo has {len(patents):,} patents: lower the sizes in data.demo in params.yaml."
        )
    shares = [spare, sizes.validation, sizes.test]
    parts = stratified_parts(taxonomy.matrix(patents), np.arange(len(patents)), shares, seed)
    rest, validation, test = (
        [patents[row] for row in np.flatnonzero(parts == n)] for n in range(3)
    )
    covering = cover_labels(taxonomy.matrix(rest), examples=1)
    rest = [rest[row] for row in np.argsort(~covering, kind="stable")]
    pool = [replace(each, labels=(), codes=()) for each in rest[sizes.train :][: sizes.unlabelled]]
    return Corpus(taxonomy, rest[: sizes.train], validation, test, pool)
