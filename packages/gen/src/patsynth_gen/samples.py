"""A synthetic document on its way through the filters."""

from dataclasses import dataclass

from patsynth_core.documents import SyntheticDocument


@dataclass(slots=True)
class Sample:
    """`rejection` is the first reason found against it; `reply` is what the model wrote."""

    document: SyntheticDocument
    rejection: str | None = None
    reply: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
