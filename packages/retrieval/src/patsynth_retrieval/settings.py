"""The embedders in the catalogue, and what counts as relevant."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from patsynth_core.settings import DEFAULT_EMBEDDER, Section

BM25 = "bm25"

PairSource = Literal["real", "synthetic", "blended"]


class EmbedderSettings(Section):
    """A model, and how it is tuned. `tune_on` is for the one that `grid.tuned_embedders` keeps."""

    model: Annotated[str, Field(min_length=1)] = DEFAULT_EMBEDDER
    tune_on: PairSource = "real"
    pairs: Annotated[int, Field(ge=2)] = 320
    epochs: PositiveInt = 1
    batch_size: Annotated[int, Field(ge=2)] = 16
    texts_at_once: PositiveInt = 8
    learning_rate: PositiveFloat = 1e-4
    scale: PositiveFloat = 5
    max_tokens: Annotated[int, Field(ge=8)] = 64
    dropout: bool = False
    seed: NonNegativeInt = 0


class RelevanceSettings(Section):
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.3
    gains: Literal["graded", "binary"] = "graded"
