"""A taxonomy as a prompt lists it."""

from collections.abc import Iterable
from dataclasses import asdict

from patsynth_core.taxonomy import Label, Taxonomy

MOST_SIBLINGS = 40


def outline(taxonomy: Taxonomy, label_ids: Iterable[str]) -> list[dict[str, object]]:
    """The labels and their ancestors, each after its parent and with its `depth`."""

    def path(label: str) -> list[int]:
        parent = taxonomy[label].parent
        return [*(path(parent) if parent else []), taxonomy.column[label]]

    paths = sorted(map(path, taxonomy.with_ancestors(label_ids)))
    return [asdict(taxonomy.labels[each[-1]]) | {"depth": len(each) - 1} for each in paths]


def outline_around(label: Label, taxonomy: Taxonomy) -> list[dict[str, object]]:
    """Only the label's ancestors and siblings, so that few edits of the taxonomy change it."""
    siblings = [each.id for each in taxonomy if each.parent == label.parent]
    start = siblings.index(label.id) // MOST_SIBLINGS * MOST_SIBLINGS
    return outline(taxonomy, siblings[start : start + MOST_SIBLINGS])
