"""What every section of `params.yaml` has in common."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Value = TypeVar("Value")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _ratio(value: object) -> str:
    if value == "original" or (type(value) is int and value > 0):
        return str(value)
    raise ValueError("a ratio is `original` or a whole number: write 1:10 as 10")


Metric = Literal["micro_f1", "macro_f1"]
Ratio = Annotated[str, BeforeValidator(_ratio)]
Name = Annotated[str, Field(pattern=r"^[a-z0-9_]+$")]
Share = Annotated[float, Field(ge=0, le=1)]
# One or more values. A single one needs no brackets, which suits `dvc exp run -S`.
Choices = Annotated[tuple[Value, ...], BeforeValidator(_as_list), Field(min_length=1)]


class Section(BaseModel):
    """Unknown keys are refused, so a typing slip never falls back to a default unnoticed."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
