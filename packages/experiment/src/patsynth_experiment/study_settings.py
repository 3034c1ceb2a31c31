"""The studies, and what each varies."""

from typing import Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveInt

from patsynth_core.settings import Choices, Name, Ratio, Section, Share
from patsynth_gen.settings import Strategy
from patsynth_retrieval.settings import RelevanceSettings
from patsynth_train.settings import LossName


class Scope(Section):
    """The part of the grid that a study covers. Without `ratios`, that is the first ratio."""

    ratios: Choices[Ratio] | None = None
    generators: Choices[Name] | None = None
    strategies: Choices[Strategy] | None = None
    classifiers: Choices[Name] | None = None


class MixingSettings(Scope):
    shares: Choices[Share] = (0.2, 0.4, 0.6, 0.8, 1.0)


class ScalingSettings(Scope):
    shares: Choices[Share] = (0.1, 0.25, 0.5, 0.75, 1.0)


class QualityFilterSettings(Scope):
    cutoffs: Choices[Share] = (0.5, 0.7, 0.9)


class LeakageSettings(Scope):
    prompts: tuple[Literal["hidden", "scrubbed"], ...] = ("hidden",)
    prompted_generators: Choices[Name] | None = None
    embedder: str | None = None
    near_test: Share = 0.8


class LossSettings(Scope):
    losses: Choices[LossName] = get_args(LossName)


class AugmentationSettings(Scope):
    rephrasings: NonNegativeInt = 6


class MoreSeedsSettings(Scope):
    seeds: Choices[NonNegativeInt] = (789, 1024)


class FidelitySettings(Section):
    embedders: Choices[str] | None = None
    samples: int = Field(default=2000, ge=10)


class JudgeSettings(Section):
    judges: Choices[Name] | None = None
    samples: PositiveInt = 30
    words: PositiveInt = 300
    rubric: dict[Literal["plausibility", "label_consistency", "novelty"], str] = Field(default={})


class SearchStudySettings(RelevanceSettings):
    ratios: Choices[Ratio] | None = None
    generators: Choices[Name] | None = None


class RetrievalSettings(SearchStudySettings):
    embedders: Choices[str] | None = None
    queries: PositiveInt = 2000
    standard_prompts: Choices[str] = ("patent", "short")
    judgements: str | None = None


class EmbeddingTuningSettings(SearchStudySettings):
    embedder: Name = "minilm"
    queries: PositiveInt = 400
    patents: PositiveInt = 400


class StudySettings(Section):
    """A field for each study, in the order of the report."""

    mixing: MixingSettings = MixingSettings()
    scaling: ScalingSettings = ScalingSettings()
    curriculum: Scope = Scope()
    substitution: Scope = Scope()
    quality_filter: QualityFilterSettings = QualityFilterSettings()
    ensembles: Scope = Scope()
    filter_ablation: Scope = Scope()
    extra_fields: Scope = Scope()
    leakage: LeakageSettings = LeakageSettings()
    fidelity: FidelitySettings = FidelitySettings()
    judge: JudgeSettings = JudgeSettings()
    losses: LossSettings = LossSettings()
    augmentation: AugmentationSettings = AugmentationSettings()
    capacity: Scope = Scope()
    more_seeds: MoreSeedsSettings = MoreSeedsSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    embedding_tuning: EmbeddingTuningSettings = EmbeddingTuningSettings()
