"""The demo's patents: medical technology, with the patent offices' CPC main groups as labels."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

from patsynth_core.documents import Document
from patsynth_core.errors import SettingsError
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers.demo.download import demo_table
from patsynth_readers.demo.labels import demo_taxonomy
from patsynth_readers.inputs import Inputs
from patsynth_readers.settings import DemoSettings


def demo_corpus(sizes: DemoSettings) -> Inputs:
    """Cut the demo's patents into parts. One that is made larger takes patents that none uses."""
    import pyarrow.parquet as parquet

    with Path(__file__).with_name("cut.csv").open(encoding="utf-8", newline="") as file:
        part_of = {row["id"]: row["part"] for row in csv.DictReader(file)}
    wanted = sizes.model_dump()
    if sum(wanted.values()) > len(part_of):
        raise SettingsError(
            f"The demo has {len(part_of):,} patents: lower the sizes in data.demo in params.yaml."
        )
    ids = {name: [x for x in part_of if part_of[x] == name][:n] for name, n in wanted.items()}
    taken = {each for some in ids.values() for each in some}
    free = [each for each in part_of if each not in taken]
    for name, some in ids.items():
        lacking = wanted[name] - len(some)
        some += free[:lacking]
        del free[:lacking]
    numbers = [each.removeprefix("US") for each in part_of]
    rows = parquet.read_table(demo_table(), filters=[("patent_id", "in", numbers)]).to_pylist()
    taxonomy = demo_taxonomy()
    patents = {each.id: each for each in (_patent(row, taxonomy) for row in rows)}
    parts: dict[str, Any] = {name: [patents[each] for each in some] for name, some in ids.items()}
    parts["unlabelled"] = [replace(each, labels=(), codes=()) for each in parts["unlabelled"]]
    return Inputs(taxonomy=taxonomy, labelled=[parts.pop("train")], **parts)


def _patent(row: dict[str, Any], taxonomy: Taxonomy) -> Document:
    groups = {code.partition("/")[0] for code in row["cpc_group"]}
    return Document(
        id=f"US{row['patent_id']}",
        title=" ".join(row["patent_title"].split()),
        abstract=" ".join(row["patent_abstract"].split()),
        labels=taxonomy.with_ancestors(groups & taxonomy.column.keys()),
        codes=tuple(row["cpc_group"]),
        year=int(row["patent_date"][:4]),
        applicants=tuple(filter(None, row["raw_assignee_organization"] or ())),
    )
