"""The generators in the catalogue, the filters for their corpora, and the cheap augmenters."""

from typing import Annotated, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    Tag,
    model_validator,
)

from patsynth_core.engine_settings import EngineSettings
from patsynth_core.settings import DEFAULT_EMBEDDER, Choices, Name, Section, Share

Strategy = Literal["synthesis", "angled", "grounded", "paraphrase", "rephrase", "summary"]
Cosine = Annotated[float, Field(ge=0.5, le=1)]


class GeneratorSettings(EngineSettings):
    strategies: Choices[Strategy] = ("synthesis",)
    licence: str | None = None
    domain: str = "patent"
    claims: bool = True
    reply_format: Literal["json", "plain"] = "json"
    prompt_families: Choices[Name] = ("patent", "faq", "summary", "comparison")

    per_label: PositiveInt = 20
    top_up: NonNegativeFloat = 0.5
    label_sets: Literal["real", "single"] = "real"
    label_names: Literal["shown", "hidden", "scrubbed"] = "shown"
    examples: NonNegativeInt = 3
    example_words: PositiveInt = 150
    example_choice: Literal["random", "farthest"] = "random"
    embedder: str = DEFAULT_EMBEDDER

    sources: PositiveInt | None = None
    paraphrase_temperatures: Choices[NonNegativeFloat] = (0.5, 0.7, 0.9)
    rephrasings: PositiveInt = 6

    best_of: PositiveInt = 1
    max_tokens: PositiveInt = 1024
    temperature: NonNegativeFloat = 0.8
    top_p: Annotated[float, Field(gt=0, le=1)] = 0.9
    top_k: PositiveInt | None = None
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check_prompts_say_something(self) -> Self:
        if self.label_names != "shown" and not self.examples:
            raise ValueError("a prompt without label names needs `examples` of 1 or more")
        return self


class SuppliedSettings(Section):
    """A corpus made elsewhere. A release's cards repeat its `licence` and its `origin`."""

    file: str
    licence: str | None = None
    origin: str | None = None


def _source_kind(entry: object) -> str:
    has_file = isinstance(entry, SuppliedSettings) or (isinstance(entry, dict) and "file" in entry)
    return "<supplied>" if has_file else "<generated>"


CorpusSource = Annotated[
    Annotated[GeneratorSettings, Tag("<generated>")]
    | Annotated[SuppliedSettings, Tag("<supplied>")],
    Discriminator(_source_kind),
]


class LlmSettings(Section):
    """What an LLM does beside writing. Without `generator`, it is the grid's first model."""

    generator: Name | None = None
    uses: list[Literal["label", "describe", "query", "ask"]] = Field(default=[])
    label_budget: NonNegativeInt = 500
    model_labelled: str | None = None
    described: str | None = None
    queries: str | None = None
    ask_patents: PositiveInt = 1000
    examples: NonNegativeInt = 16
    example_words: PositiveInt = 100
    most_labels: Annotated[int, Field(ge=10)] = 300


class FilterSettings(Section):
    min_title_words: NonNegativeInt = 1
    min_abstract_words: NonNegativeInt = 30
    label_name_share: Annotated[float, Field(gt=0, le=1)] = 0.3
    real_copy: Cosine = 0.95
    real_resemblance: Cosine = 0.8
    self_copy: Cosine = 0.9


class EdaSettings(Section):
    wordnet: str = "/usr/share/wordnet"
    share: Share = 0.1


class BackTranslationSettings(Section):
    """Without a `prompt`, the languages are NLLB's codes. With one, they fill `{source}` and
    `{target}` in it."""

    model: str = "facebook/nllb-200-distilled-600M"
    revision: str | None = None
    language: str = "eng_Latn"
    pivot: str = "deu_Latn"
    prompt: str | None = None
    beams: PositiveInt = 4


class AugmenterSettings(Section):
    eda: EdaSettings = EdaSettings()
    back_translation: BackTranslationSettings = BackTranslationSettings()
