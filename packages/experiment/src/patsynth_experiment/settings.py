"""The sections of `params.yaml` that an experiment reads."""

from typing import Self

from pydantic import Field, NonNegativeInt, model_validator

from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.settings import Choices, Metric, Name, Ratio, Section
from patsynth_core.splits import SplitSettings
from patsynth_experiment.runs import ALL_STRATEGIES, DESCRIBE, LABEL, QUERY
from patsynth_experiment.study_settings import StudySettings
from patsynth_gen.settings import (
    AugmenterSettings,
    CorpusSource,
    FilterSettings,
    GeneratorSettings,
    LlmSettings,
    SuppliedSettings,
)
from patsynth_readers.settings import DataSettings
from patsynth_retrieval.settings import EmbedderSettings
from patsynth_train.settings import ClassifierSettings, ScreeningSettings


class Grid(Section):
    generators: list[Name]
    classifiers: list[Name] = Field(min_length=1)
    tuned_embedders: list[Name] = Field(default_factory=list)
    ratios: Choices[Ratio]
    seeds: Choices[NonNegativeInt]
    metric: Metric

    @model_validator(mode="after")
    def _check_no_repeats(self) -> Self:
        for name, values in self:
            if name != "metric" and len(set(values)) < len(values):
                raise ValueError(f"{name} lists a value twice")
        return self


class ExperimentSettings(Section):
    grid: Grid
    llm: LlmSettings = LlmSettings()
    screening: ScreeningSettings = ScreeningSettings()
    studies: list[str] = Field(default_factory=list)
    study_settings: StudySettings = StudySettings()
    executor: ExecutorSettings = ExecutorSettings()
    data: DataSettings
    split: SplitSettings
    filters: FilterSettings
    augmenters: AugmenterSettings
    generators: dict[Name, CorpusSource]
    classifiers: dict[Name, ClassifierSettings]
    embedders: dict[Name, EmbedderSettings] = Field(default={"minilm": EmbedderSettings()})

    def strategies(self, generator: str) -> list[str]:
        """The parts of a generator's corpus. A supplied corpus is not divided."""
        settings = self.generators[generator]
        if isinstance(settings, GeneratorSettings):
            return list(dict.fromkeys(settings.strategies))
        return [ALL_STRATEGIES]

    @property
    def uses(self) -> list[str]:
        """The uses that are tried beside writing, also with answers that were given elsewhere."""
        return list(dict.fromkeys([*self.llm.uses, *self.supplied_answers]))

    @property
    def supplied_answers(self) -> dict[str, str]:
        """By use, the files of what a model answered elsewhere."""
        llm = self.llm
        files = {LABEL: llm.model_labelled, DESCRIBE: llm.described, QUERY: llm.queries}
        return {use: file for use, file in files.items() if file}

    @property
    def consulted(self) -> tuple[str, GeneratorSettings] | None:
        """The name and settings of the LLM that labels, describes and is asked."""
        names = [self.llm.generator] if self.llm.generator else self.grid.generators
        entries = ((name, self.generators.get(name)) for name in names)
        return next(((name, e) for name, e in entries if isinstance(e, GeneratorSettings)), None)

    @property
    def models(self) -> dict[str, GeneratorSettings]:
        """The language models that this run uses, by their names under `generators`."""
        judges = self.study_settings.judge.judges if "judge" in self.studies else None
        asked = [self.llm.generator] if self.llm.uses and self.llm.generator else []
        names = (*self.grid.generators, *asked, *(judges or ()))
        entries = ((name, self.generators[name]) for name in names)
        return {name: each for name, each in entries if isinstance(each, GeneratorSettings)}

    @property
    def usual_embedder(self) -> str:
        return self.classifiers[self.grid.classifiers[0]].embedder

    @property
    def files(self) -> list[str]:
        """The user's files that this run reads."""
        chosen = [self.generators[name] for name in self.grid.generators]
        supplied = [entry.file for entry in chosen if isinstance(entry, SuppliedSettings)]
        judgements = "retrieval" in self.studies and self.study_settings.retrieval.judgements
        answers = self.supplied_answers.values()
        return [*self.data.sources, *supplied, *([judgements] if judgements else []), *answers]

    @model_validator(mode="after")
    def _check_grid_names(self) -> Self:
        for axis in ("generators", "classifiers", "tuned_embedders"):
            catalogue = getattr(self, section := axis.removeprefix("tuned_"))
            if unknown := [name for name in getattr(self.grid, axis) if name not in catalogue]:
                raise ValueError(
                    f"grid.{axis} names {', '.join(unknown)}, but the section `{section}` has "
                    f"only {', '.join(catalogue)}"
                )
        return self

    @model_validator(mode="after")
    def _check_an_llm_is_named(self) -> Self:
        if (self.llm.uses or self.llm.generator) and not self.consulted:
            raise ValueError("llm.generator must name a model under `generators`")
        return self

    @model_validator(mode="after")
    def _check_studies(self) -> Self:
        known = StudySettings.model_fields
        for name in self.studies:
            if name not in known or self.studies.count(name) > 1:
                raise ValueError(
                    f"`studies` lists {name}, but takes only these, once each: {', '.join(known)}"
                )
            scope = getattr(self.study_settings, name)
            for axis in ("ratios", "generators", "classifiers"):
                is_catalogue = (name, axis) == ("capacity", "classifiers")
                allowed = self.classifiers if is_catalogue else getattr(self.grid, axis)
                if outside := set(getattr(scope, axis, None) or ()) - set(allowed):
                    raise ValueError(
                        f"study_settings.{name}.{axis} names {', '.join(sorted(outside))}, which "
                        f"{'' if is_catalogue else 'grid.'}{axis} lacks"
                    )
        for name in self.study_settings.judge.judges or ():
            if not isinstance(self.generators.get(name), GeneratorSettings):
                raise ValueError(f"study_settings.judge.judges: `generators` has no model {name}")
        name = self.study_settings.embedding_tuning.embedder
        if "embedding_tuning" in self.studies and name not in self.embedders:
            raise ValueError(f"study_settings.embedding_tuning.embedder: `embedders` has no {name}")
        return self
