"""What a language model is asked, and what it answers, whichever engine runs it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One prompt to complete. An engine that can begin the reply with `reply_start` does so.

    A completion that fails `check` is passed on but not remembered, so it is asked for again.
    """

    prompt: str
    system: str = ""
    reply_start: str = ""
    schema: Mapping[str, Any] | None = None
    max_tokens: int
    temperature: float
    top_p: float = 1.0
    top_k: int | None = None
    seed: int
    check: Callable[["Completion"], bool] | None = field(default=None, compare=False)


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """The JSON schema of a reply that has all these properties and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@dataclass(frozen=True, slots=True, kw_only=True)
class Completion:
    """The whole reply as the model gave it, with `reply_start` if the engine began with it.

    `cached_tokens` are those of the `prompt_tokens` that a server had in its cache.
    """

    text: str
    finish: Literal["stop", "length", "prompt_too_long", "refused"]
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0


class Engine(Protocol):
    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Completion]]:
        """Yield each request's position with its completion, as soon as that is finished."""
        ...
