"""Which files a project reads, and how."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from patsynth_core.settings import Section

FieldName = Literal[
    "id", "title", "abstract", "claim", "labels", "codes", "family", "year", "applicants", "extra",
    "priority_year", "filing_year", "publication_year", "office", "legal_status",
    "priority_countries", "citations",
]  # fmt: skip
CodeDepth = Literal["section", "class", "subclass", "group", "subgroup"]


class ReadSettings(Section):
    columns: dict[FieldName, str] = Field(default_factory=dict)
    sheet: str | None = None
    labels_from_codes: CodeDepth | None = None
    unlabelled_rows: Literal["pool", "negatives"] = "pool"


class DemoSettings(Section):
    train: PositiveInt = 74
    validation: PositiveInt = 500
    test: PositiveInt = 1000
    unlabelled: NonNegativeInt = 2008


class DataSettings(Section):
    documents: list[str] = Field(default_factory=list)
    labels: str | None = None
    validation: str | None = None
    test: str | None = None
    unlabelled: list[str] = Field(default_factory=list)
    max_unlabelled: NonNegativeInt = 2500
    seed: NonNegativeInt = 0
    read: ReadSettings = ReadSettings()
    demo: DemoSettings = DemoSettings()

    @property
    def sources(self) -> list[str]:
        named = [*self.documents, self.labels, self.validation, self.test, *self.unlabelled]
        return [source for source in named if source]

    @property
    def is_demo(self) -> bool:
        return not self.sources

    @model_validator(mode="after")
    def _check_there_is_a_start(self) -> Self:
        if self.sources and not (self.documents or (self.labels and self.unlabelled)):
            raise ValueError("name your `documents`, or else both `labels` and `unlabelled`")
        return self
