"""The classifiers in the catalogue. A list holds values that validation data chooses among."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import Discriminator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, Tag

from patsynth_core.arrays import Floats
from patsynth_core.errors import SettingsError
from patsynth_core.settings import DEFAULT_EMBEDDER, Choices, Section, Share
from patsynth_core.taxonomy import Taxonomy


class ScreeningSettings(Section):
    """The target of screening: to find `recall` of the patents with `label`, or with any label."""

    recall: Annotated[float, Field(gt=0, lt=1)] | None = None
    label: str | None = None

    def columns(self, taxonomy: Taxonomy) -> list[int]:
        """The columns of the labels that make a patent relevant."""
        if self.label is None:
            return list(range(len(taxonomy)))
        if self.label not in taxonomy.column:
            raise SettingsError(
                f"screening.label in params.yaml is {self.label!r}, which is no label. "
                "`patsynth labels` lists them."
            )
        return [taxonomy.column[self.label]]

    def relevance(self, scores: Floats, taxonomy: Taxonomy) -> Floats:
        """Each patent's highest score among the labels that make it relevant."""
        highest: Floats = scores[:, self.columns(taxonomy)].max(axis=1)
        return highest

    def is_relevant(self, labels: Collection[str]) -> bool:
        """`labels` include their parents."""
        return bool(labels) if self.label is None else self.label in labels


class TrainingSettings(Section):
    embedder: str = DEFAULT_EMBEDDER
    label_names: bool = True
    self_training: bool = False
    controls: tuple[str, ...] = ("oversample", "names_only")
    synthetic_weights: Choices[PositiveFloat] = (0.03, 0.1, 0.3, 1.0)
    off_topic_share: Annotated[float, Field(ge=0, lt=0.5)] = 0.025
    thresholds: Literal["shrunk", "plain"] = "shrunk"
    use_extra: bool = True
    use_codes: bool = False


LossName = Literal[
    "bce", "weighted_bce", "focal", "asymmetric", "class_balanced", "distribution_balanced"
]
Head = Literal["fitted", "linear", "random"]


class ComputeSettings(Section):
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    precision: Literal["auto", "float32"] = "auto"
    attention: Literal["auto", "sdpa", "eager"] = "auto"
    tokens_at_once: PositiveInt | None = None


class FineTuningSettings(TrainingSettings, ComputeSettings):
    """Settings for fine-tuning. Each control and weight costs a run, so the defaults add none.

    `row_budget` is the length of an epoch in every run that adds rows to the real patents.
    """

    controls: tuple[str, ...] = ()
    synthetic_weights: Choices[PositiveFloat] = (1.0,)

    model: Annotated[str, Field(min_length=1)]
    revision: str | None = None
    max_tokens: Annotated[int, Field(ge=8)]
    learning_rate: PositiveFloat
    batch_size: PositiveInt = 16
    epochs: PositiveInt = 3
    row_budget: PositiveInt | None = None
    warmup_share: Share = 0.1
    weight_decay: NonNegativeFloat = 0.01
    patience: PositiveInt | None = None
    stopping_patents: PositiveInt | None = None


class EncoderSettings(FineTuningSettings):
    kind: Literal["encoder"] = "encoder"
    model: Annotated[str, Field(min_length=1)] = DEFAULT_EMBEDDER
    max_tokens: Annotated[int, Field(ge=8)] = 256
    learning_rate: PositiveFloat = 5e-5
    head: Head = "fitted"
    head_learning_rate: PositiveFloat | None = None
    dropout: bool = False
    losses: Choices[LossName] = ("bce",)


class InstructionSettings(FineTuningSettings):
    kind: Literal["instruction"] = "instruction"
    max_tokens: Annotated[int, Field(ge=8)] = 2048
    learning_rate: PositiveFloat = 2e-4
    lora_rank: PositiveInt = 32
    lora_alpha: PositiveInt = 16
    lora_dropout: Annotated[float, Field(ge=0, lt=1)] = 0.05
    quantization: Literal["nf4"] | None = None


class KernelRidgeSettings(TrainingSettings):
    kind: Literal["kernel_ridge"] = "kernel_ridge"
    use_codes: bool = True
    gamma: PositiveFloat = 2
    tfidf_weights: Choices[NonNegativeFloat] = (0.3, 1.0)
    penalties: Choices[PositiveFloat] = (0.1, 0.5)
    name_weights: Choices[NonNegativeFloat] = (0.0, 0.2, 0.5)
    name_word_weights: Choices[NonNegativeFloat] = (0.1, 0.3)
    code_weights: Choices[NonNegativeFloat] = (0.0, 0.4)
    claim_weights: Choices[Share] = (1.0, 0.3)
    neighbours: PositiveInt = 10
    neighbour_share: Share = 0.5


def _kind(entry: object) -> str:
    kind = entry.get("kind") if isinstance(entry, dict) else getattr(entry, "kind", None)
    return f"<{kind or 'kernel_ridge'}>"


ClassifierSettings = Annotated[
    Annotated[KernelRidgeSettings, Tag("<kernel_ridge>")]
    | Annotated[EncoderSettings, Tag("<encoder>")]
    | Annotated[InstructionSettings, Tag("<instruction>")],
    Discriminator(
        _kind,
        custom_error_type="unknown_kind",
        custom_error_message="`kind` is kernel_ridge, encoder or instruction",
    ),
]
