"""Tuned embedders. Each is kept beside the memo, under a digest of all that went into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from patsynth_core.documents import Document
from patsynth_core.files import replacing
from patsynth_core.rounds import HeldOut
from patsynth_experiment.experiment import Experiment
from patsynth_retrieval.pairs import Pair, blend, co_label_pairs
from patsynth_retrieval.settings import EmbedderSettings, PairSource
from patsynth_retrieval.tuning import plan_steps, tune, tuning_key


@dataclass(frozen=True)
class Tuner:
    """Sees no validation or test patent, none of `held_out`, and nothing made from those."""

    settings: EmbedderSettings
    experiment: Experiment
    ratio: str
    corpus: Sequence[Document] = ()
    held_out: HeldOut = frozenset()

    def _pairs_of(self, documents: Sequence[Document]) -> list[Pair]:
        split, settings = self.experiment.prepared.split, self.settings
        allowed = [each for each in documents if split.may_train_on(each, self.held_out)]
        taxonomy = self.experiment.prepared.taxonomy
        return co_label_pairs(allowed, taxonomy, split.group_of, settings.pairs, settings.seed)

    @cached_property
    def pairs(self) -> dict[PairSource, list[Pair]]:
        real, synthetic = map(
            self._pairs_of, (self.experiment.prepared.real[self.ratio], self.corpus)
        )
        blended = blend(real, synthetic, self.settings.pairs) if real and synthetic else []
        return {"real": real, "synthetic": synthetic, "blended": blended}

    def folder(self, source: PairSource) -> Path | None:
        """None if the pairs fill no batch."""
        if not (steps := plan_steps(self.pairs[source], self.settings)):
            return None
        folder = self.experiment.store.tuned_models / tuning_key(steps, self.settings)
        if not folder.is_dir():
            with replacing(folder) as draft:
                tune(steps, self.settings, draft, f"Tuning on {source} pairs")
        return folder
