"""The kinds of classifier. A new one is a module that fits `Kind`, and a line in `KINDS`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.extras import require_extra
from patsynth_core.settings import Metric
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.training_set import TrainingSet

KINDS = {
    "kernel_ridge": "patsynth_train.classifiers.kernel_ridge",
    "encoder": "patsynth_train.classifiers.encoder",
    "instruction": "patsynth_train.classifiers.instruction",
}
CAUTIOUS = ("name_weight", "name_word_weight", "penalty", "code_weight")


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a learner may know before it sees labels. None of these documents has any.

    `real` is the training and unlabelled patents, the same for both arms: only they may shape a
    vocabulary. `expected` is every document that will come up, for work that is done once.
    """

    taxonomy: Taxonomy
    metric: Metric
    real: Sequence[Document]
    expected: Sequence[Document]
    embed: Embed


class Classifier(Protocol):
    def outputs(self, documents: Sequence[Document]) -> Floats:
        """Raw outputs on any scale, by variant, document and label."""
        ...

    def save(self, folder: Path) -> None:
        """Write a classifier that has one variant, as JSON and safetensors."""
        ...


class FineTuned(Classifier, Protocol):
    """A classifier that was trained in steps, of which one variant can be kept."""

    def only(self, variant: int) -> Classifier: ...


class Learner(Protocol):
    """Fits classifiers. Its `variants` are the settings that validation data chooses among.

    With no such data, the one with the highest values of `CAUTIOUS` is taken.
    """

    variants: list[dict[str, Any]]

    def fit(
        self, examples: TrainingSet, seed: int, stopping: TrainingSet | None, variant: int | None
    ) -> Classifier:
        """Fit every variant, or the one named. `stopping` may only decide when to stop."""
        ...


def cautious_variant(learner: Learner) -> int:
    values = [[each.get(name, 0) for name in CAUTIOUS] for each in learner.variants]
    return values.index(max(values))


class Kind(Protocol):
    DEPENDS_ON_SEED: bool
    READS_EMBEDDINGS: bool
    # Only then does the order of the examples matter.
    TAKES_STEPS: bool

    def learner(self, settings: Any, task: Task) -> Learner: ...

    def load(self, folder: Path, taxonomy: Taxonomy, embed: Embed) -> Classifier: ...


def classifier_kind(name: str) -> Kind:
    if name != "kernel_ridge":
        require_extra("local", "A fine-tuned classifier")
    return cast(Kind, import_module(KINDS[name]))
