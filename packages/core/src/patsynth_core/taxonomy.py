"""The user's labels and how they nest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Document
from patsynth_core.errors import InputError

Value = TypeVar("Value", bound=np.generic)


@dataclass(frozen=True, slots=True)
class Label:
    """One label. Documents and predictions carry its `id`, and prompts and people read its `name`.

    `query` is a search whose hits are evidence for it.
    """

    id: str
    name: str
    parent: str | None = None
    description: str = ""
    query: str = ""


class Taxonomy:
    """Labels in a fixed order, which is the column order of every label matrix."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = tuple(labels)
        self.ids = tuple(label.id for label in self.labels)
        self.column = {label_id: column for column, label_id in enumerate(self.ids)}
        for column, label_id in enumerate(self.ids):
            if self.column[label_id] != column:
                raise InputError(f"The label {label_id!r} is listed twice: keep one of the two.")
        self._ancestors = {label.id: self._climb(label) for label in self.labels}

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __getitem__(self, label_id: str) -> Label:
        return self.labels[self.column[label_id]]

    def _climb(self, label: Label) -> tuple[str, ...]:
        path = [label.id]
        while (parent := self[path[-1]].parent) is not None:
            if parent not in self.column:
                raise InputError(
                    f"The parent {parent!r} of {path[-1]!r} is not a label: add it as a row."
                )
            if parent in path:
                raise InputError(f"The label {parent!r} is its own ancestor: change its parent.")
            path.append(parent)
        return tuple(path[1:])

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        return self.most_specific(self.ids)

    @cached_property
    def leaf_columns(self) -> Integers:
        return np.array([self.column[label] for label in self.leaves], dtype=int)

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each label's name, followed by its parent's where another label has that name too."""
        uses = Counter(label.name for label in self)
        return {
            label.id: f"{label.name} ({self[label.parent].name if label.parent else label.id})"
            if uses[label.name] > 1 and label.name != label.id
            else label.name
            for label in self
        }

    @cached_property
    def queried(self) -> Bools:
        """Mark the labels that have a query, or lie above one that has."""
        return self.imply_parents(np.array([[bool(each.query) for each in self]])).ravel()

    @property
    def has_queries(self) -> bool:
        return bool(self.queried.any())

    def filled(self, field: str, texts: Mapping[str, str]) -> "Taxonomy":
        """A copy in which the labels without a `description`, or a `query`, get these texts."""
        return Taxonomy(
            each if getattr(each, field) else replace(each, **{field: texts.get(each.id, "")})
            for each in self
        )

    def with_ancestors(self, label_ids: Iterable[str]) -> tuple[str, ...]:
        """The labels and all that they imply, in the taxonomy's order."""
        implied = {each for label in label_ids for each in (label, *self._ancestors[label])}
        return tuple(sorted(implied, key=self.column.__getitem__))

    def most_specific(self, label_ids: Sequence[str]) -> tuple[str, ...]:
        """The labels that no other of them implies."""
        implied = {each for label in label_ids for each in self._ancestors[label]}
        return tuple(label for label in label_ids if label not in implied)

    def matrix(self, documents: Sequence[Document]) -> Bools:
        """One row per document and one column per label, with parents implied."""
        rows = np.zeros((len(documents), len(self)), dtype=bool)
        for row, document in enumerate(documents):
            rows[row, [self.column[label] for label in document.labels]] = True
        return self.imply_parents(rows)

    def asked(self, documents: Sequence[Document]) -> Bools:
        """Where `matrix` holds a person's yes or no."""
        rows = np.ones((len(documents), len(self)), dtype=bool)
        for row, document in enumerate(documents):
            rows[row, [self.column[label] for label in document.unasked]] = False
        return rows

    def imply_parents(self, rows: NDArray[Value]) -> NDArray[Value]:
        """Raise each label's column, of flags or of scores, to the highest among its children."""
        closed = rows.copy()
        for parent, branch in self._branches.items():
            closed[..., parent] = rows[..., branch].max(axis=-1)
        return closed

    @cached_property
    def _branches(self) -> dict[int, list[int]]:
        """Each parent's column, with the columns of itself and of all below it."""
        branches: dict[int, list[int]] = {}
        for label_id, ancestors in self._ancestors.items():
            for parent in map(self.column.__getitem__, ancestors):
                branches.setdefault(parent, [parent]).append(self.column[label_id])
        return branches
