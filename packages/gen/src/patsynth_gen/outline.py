"""A taxonomy as a prompt lists it."""

from collections.abc import Iterable
from dataclasses import asdict

from patsynth_core.taxonomy import Taxonomy


def outline(taxonomy: Taxonomy, label_ids: Iterable[str]) -> list[dict[str, object]]:
    """The labels and their ancestors, each after its parent and with its `depth`."""

    def path(label: str) -> list[int]:
        parent = taxonomy[label].parent
        return [*(path(parent) if parent else []), taxonomy.column[label]]

    paths = sorted(map(path, taxonomy.with_ancestors(label_ids)))
    return [asdict(taxonomy.labels[each[-1]]) | {"depth": len(each) - 1} for each in paths]
