"""Each round's test of whether a patent is off topic."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from patsynth_core.arrays import Bools, Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.languages import language_of, main_language
from patsynth_core.rounds import HeldOut, Round
from patsynth_core.splits import Split
from patsynth_train.outliers import SMALLEST_POOL, OutlierDetector, OutlierLearner
from patsynth_train.topic import Topic, code_penalties, technology_fields

# Where the export shows outliers, their detector gets this part of the `share`.
OUTLIER_PART = 0.6


@dataclass(frozen=True, kw_only=True)
class OffTopicFilter:
    """Fits each round's `Topic`, which may mark `share` of the relevant patents.

    Both of its tests are measured in the language of most labelled patents. With other languages
    among them, they would learn to mark a language.
    """

    split: Split
    real: Sequence[Document]
    names: Sequence[Document]
    pool: Sequence[Document]
    share: float
    use_codes: bool
    embed: Embed
    _topics: dict[HeldOut, Topic] = field(default_factory=dict, init=False)

    @property
    def reads_pool(self) -> bool:
        return bool(self.share and self.names) and len(self.pool) >= SMALLEST_POOL

    @cached_property
    def _language(self) -> str | None:
        return main_language(patent.text for patent in self.real)

    def _in_language(self, patents: Sequence[Document]) -> list[Document]:
        return [patent for patent in patents if language_of(patent.text) == self._language]

    def _embedded(self, documents: Sequence[Document]) -> Floats:
        return self.embed([document.text for document in documents])

    def _allowed(self, patents: Sequence[Document], held_out: HeldOut) -> Bools:
        return np.array([self.split.may_train_on(x, held_out) for x in patents], dtype=bool)

    @cached_property
    def _known(self) -> tuple[Floats, Bools]:
        """The real patents and the names, and which of them have no label."""
        known = [*self.real, *self.names]
        return self._embedded(known), np.array([not each.labels for each in known])

    @cached_property
    def _outlier_learner(self) -> tuple[list[Document], OutlierLearner] | None:
        """With the labelled patents that it knows."""
        real, pool = self._in_language(self.real), self._in_language(self.pool)
        if len(pool) < SMALLEST_POOL:
            return None
        names = self._known[0][len(self.real) :]
        return real, OutlierLearner(self._embedded([*real, *pool]), len(real), names)

    def _outliers(self, held_out: HeldOut) -> OutlierDetector | None:
        if not (self.reads_pool and self._outlier_learner):
            return None
        real, learner = self._outlier_learner
        allowed, refused = self._allowed(real, held_out), np.array([not x.labels for x in real])
        families, share = self.split.families(real), self.share * OUTLIER_PART
        return learner.fit(allowed & ~refused, allowed & refused, families, share)

    def _without(self, held_out: HeldOut) -> Topic:
        if held_out not in self._topics:
            (known, refused), allowed = self._known, self._allowed(self.real, held_out)
            rows = np.append(allowed, np.ones(len(self.names), dtype=bool))
            has_both = refused[rows].any() and not refused[rows].all()
            coded = list(compress(self.real, allowed)) if self.use_codes else []
            self._topics[held_out] = Topic(
                known[rows],
                self.embed(technology_fields()),
                refused=refused[rows] if has_both else None,
                code_penalties=code_penalties(coded),
                language=self._language,
            )
        return self._topics[held_out]

    def topic(self, each: Round) -> Topic:
        on_topic = []
        for held_out, part in each.tuning if self.share else ():
            if relevant := self._in_language([x for x in self.split.part(part) if x.labels]):
                on_topic.append(
                    self._without(held_out).closeness(self._embedded(relevant), relevant)
                )
        outliers = self._outliers(each.held_out)
        share = self.share * (1 - OUTLIER_PART) if outliers else self.share
        return replace(self._without(each.held_out).with_cut(on_topic, share), outliers=outliers)

    @cached_property
    def off_topic(self) -> dict[Round, Bools]:
        """Which of each round's test patents are marked."""
        return {
            each: self.topic(each).is_off(self._embedded(tested), tested)
            if (tested := self.split.part(each.test))
            else np.zeros(0, dtype=bool)
            for each in self.split.rounds
        }
