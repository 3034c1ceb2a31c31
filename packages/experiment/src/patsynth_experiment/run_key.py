"""The key under which the memo keeps the result of a training run."""

import hashlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from patsynth_core.code import code_digest
from patsynth_core.documents import Document
from patsynth_core.embeddings import embedder_identity
from patsynth_core.memo import content_key
from patsynth_core.rounds import Round
from patsynth_core.settings import Metric
from patsynth_core.taxonomy import Taxonomy
from patsynth_core.words import count_all
from patsynth_experiment.off_topic import OffTopicFilter
from patsynth_experiment.results import Result
from patsynth_experiment.rows import Block, Rows
from patsynth_experiment.tuning import Tuner
from patsynth_train.classifiers import KINDS, classifier_kind
from patsynth_train.fields import Fields
from patsynth_train.settings import ClassifierSettings, ScreeningSettings

# The memo key leaves out what cannot change a result, and what the blocks already say.
SETTINGS_NOT_IN_KEY = {"device", "tokens_at_once", "controls", "synthetic_weights"}
FILES_NOT_IN_KEY = {
    "distilling",
    "model.py",
    "ranker.py",
    "reference.py",
    "saving.py",
    "settings.py",
    "out_of_fold.py",
}
MODULES_IN_KEY = (
    __name__,
    "patsynth_core.queries",
    "patsynth_experiment.trainer",
    *(
        each.__module__
        for each in (Rows, Result, Round, Taxonomy, Tuner, OffTopicFilter, count_all)
    ),
    "patsynth_core.languages",
    "patsynth_core.multilingual",
    "patsynth_core.scripts",
)


@dataclass(frozen=True)
class RunKey:
    """`pool` holds the unlabelled patents, where training reads them."""

    settings: ClassifierSettings
    screening: ScreeningSettings
    metric: Metric
    rows: Rows
    pool: Sequence[Document]

    def __call__(self, blocks: Sequence[Block], seed: int) -> str:
        """A digest of all that can change what `Trainer.run` returns, and of nothing else."""
        rows = [
            hashlib.sha256(self._row_digests[each].tobytes()).hexdigest()
            for block in blocks
            for each in block.rows.values()
        ]
        uses_seed = classifier_kind(self.settings.kind).DEPENDS_ON_SEED
        how = [(block.weights, block.timing) for block in blocks]
        return content_key(self._digest, rows, how, seed if uses_seed else None)

    def _digests(self, documents: Sequence[Document]) -> list[str]:
        read = Fields.of(self.settings).text
        return [
            content_key(x.text, x.claim, x.codes, read(x), x.labels, x.unasked, x.is_fair)
            for x in documents
        ]

    @cached_property
    def _row_digests(self) -> np.typing.NDArray[np.bytes_]:
        return np.array(self._digests(self.rows.documents), dtype=bytes)

    @cached_property
    def _digest(self) -> str:
        kind, split = self.settings.kind, self.rows.split
        code = [code_digest("patsynth_train", FILES_NOT_IN_KEY | (KINDS.keys() - {kind}))]
        code += map(code_digest, MODULES_IN_KEY)
        settings = self.settings.model_dump(exclude=SETTINGS_NOT_IN_KEY)
        settings["embedder"] = embedder_identity(self.settings.embedder)
        settings["screening"] = self.screening.model_dump() if self.screening.recall else None
        sets = split.documents, self.rows.real, self.pool
        parts = [split.part_of[each.id] for each in split.documents]
        labels = [astuple(label) for label in self.rows.taxonomy]
        return content_key(code, settings, self.metric, labels, parts, *map(self._digests, sets))
