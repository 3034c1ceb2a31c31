"""Drafting a description from a paper, and the Pap2Pat benchmark."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from patsynth_core.engine_settings import EngineSettings
from patsynth_core.settings import Choices, Name, Section

DEFAULT_WRITER = "HuggingFaceTB/SmolLM2-360M-Instruct"
USUAL_CONTEXT_TOKENS, SMALL_CONTEXT_TOKENS = 8192, 2048
MAX_WORDS = 200_000

Granularity = Literal["long", "medium", "short", "empty"]
System = Literal[
    "true_patent",
    "unrelated_patent",
    "nearest_patent",
    "paper",
    "outline",
    "single_call",
    "copgen",
    "calibrated",
    "no_paper",
    "abstract_only",
    "oracle",
    "no_outline",
    "with_claim",
    "fine_tuned",
]


class WriterSettings(EngineSettings):
    model: Annotated[str, Field(min_length=1)] = DEFAULT_WRITER
    context_tokens: Annotated[int, Field(ge=1024)] = USUAL_CONTEXT_TOKENS
    largest_chunk_words: Annotated[int, Field(ge=40)] = 400
    openings: bool = True
    temperature: NonNegativeFloat = 0.6
    seed: NonNegativeInt = 0


class ScoringSettings(Section):
    model: Annotated[str, Field(min_length=1)] = "google/flan-t5-large"
    sentences: PositiveInt = 20
    windows: PositiveInt = 5
    window_tokens: Annotated[int, Field(ge=128)] = 512
    stylometrix: str | None = None
    seed: NonNegativeInt = 0


class TuningSettings(Section):
    pairs: PositiveInt | None = None
    lora_rank: PositiveInt = 128
    lora_alpha: PositiveInt = 60
    learning_rate: PositiveFloat = 3.16e-4
    batch_size: PositiveInt = 32
    epochs: PositiveInt = 3


class Pap2PatSettings(Section):
    splits: list[Annotated[str, Field(pattern=r"^[a-z0-9_][a-z0-9_-]*$")]] = Field(default=[])
    build: list[Name] = Field(default=[])
    dataset: str = "data/pap2pat/public"
    pairs: PositiveInt | None = None
    systems: Choices[System] = ("true_patent", "paper", "single_call", "calibrated")
    outline: Literal["long", "medium", "short"] = "long"
    words: Annotated[int, Field(gt=0, le=MAX_WORDS)] | None = None
    writer: WriterSettings = WriterSettings()
    scoring: ScoringSettings = ScoringSettings()
    tuning: TuningSettings = TuningSettings()

    @model_validator(mode="after")
    def _check_tuned_model_can_run(self) -> Self:
        if "fine_tuned" in self.systems and self.writer.engine == "server":
            raise ValueError("the system `fine_tuned` needs `engine: transformers` or `vllm`")
        return self
