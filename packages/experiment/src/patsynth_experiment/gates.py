"""Each round's test of whether a patent is off topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.rounds import HeldOut, Round
from patsynth_core.splits import Split
from patsynth_train.strangers import SMALLEST_POOL, Export
from patsynth_train.topic import Topic, technology_fields

# Where the export shows strangers, so many times the `share` of relevant patents are marked too.
STRANGER_SHARES = 1.5


@dataclass(frozen=True, kw_only=True)
class Gates:
    """`share` of the relevant patents may be marked for being far from the labelled ones."""

    split: Split
    real: Sequence[Document]
    names: Sequence[Document]
    pool: Sequence[Document]
    share: float
    embed: Embed

    @property
    def reads_pool(self) -> bool:
        return bool(self.share and self.names) and len(self.pool) >= SMALLEST_POOL

    def _embedded(self, documents: Sequence[Document]) -> Floats:
        return self.embed([document.text for document in documents])

    def _allowed(self, held_out: HeldOut) -> Bools:
        return np.array([self.split.may_train_on(x, held_out) for x in self.real], dtype=bool)

    @cached_property
    def _known(self) -> tuple[Floats, Bools]:
        """The real patents and the names, and which of them have no label."""
        known = [*self.real, *self.names]
        return self._embedded(known), np.array([not each.labels for each in known])

    @cached_property
    def _export(self) -> Export:
        names = self._known[0][len(self.real) :]
        return Export(self._embedded([*self.real, *self.pool]), len(self.real), names)

    def _without(self, held_out: HeldOut) -> Topic:
        (known, refused), others = self._known, self.embed(technology_fields())
        rows = np.append(self._allowed(held_out), np.ones(len(self.names), dtype=bool))
        has_both = refused[rows].any() and not refused[rows].all()
        return Topic(known[rows], others, refused=refused[rows] if has_both else None)

    def topic(self, each: Round) -> Topic:
        on_topic = [
            self._without(held_out).closeness(self._embedded(relevant))
            for held_out, part in each.tuning
            if self.share and (relevant := [one for one in self.split.part(part) if one.labels])
        ]
        topic = self._without(each.held_out).with_cut(on_topic, self.share)
        if not self.reads_pool:
            return topic
        allowed, refused = self._allowed(each.held_out), self._known[1][: len(self.real)]
        families, share = self.split.families(self.real), self.share * STRANGER_SHARES
        found = self._export.strangers(allowed & ~refused, allowed & refused, families, share)
        return replace(topic, strangers=found)

    @cached_property
    def off_topic(self) -> dict[Round, Bools]:
        """Which of each round's test patents are marked."""
        return {
            each: self.topic(each).is_off(self._embedded(self.split.part(each.test)))
            if each.test
            else np.zeros(0, dtype=bool)
            for each in self.split.rounds
        }
