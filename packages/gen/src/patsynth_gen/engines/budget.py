"""What generation has used, and the caps on it."""

import json
from dataclasses import dataclass

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError


@dataclass(slots=True)
class Usage:
    """New work, then what came from the memo. `seconds` leaves out `loading_seconds`."""

    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0
    loading_seconds: float = 0.0
    remembered_requests: int = 0
    remembered_completion_tokens: int = 0

    def add_remembered(self, completion: Completion) -> None:
        self.remembered_requests += 1
        self.remembered_completion_tokens += completion.completion_tokens


class Budget:
    """Sets aside the most that each running request can use, so that a cap is not overshot."""

    def __init__(self, settings: EngineSettings, usage: Usage) -> None:
        self._settings = settings
        self._usage = usage
        self._reserved: dict[int, tuple[int, int]] = {}
        self._cap_in_the_way = "max_total_tokens"

    def reserve(self, position: int, prompt_tokens: int, max_tokens: int) -> bool:
        settings, usage = self._settings, self._usage
        claims = [(usage.prompt_tokens, usage.completion_tokens), (prompt_tokens, max_tokens)]
        read, written = map(sum, zip(*claims, *self._reserved.values(), strict=True))
        for name, cap, needed in (
            ("max_total_tokens", settings.max_total_tokens, read + written),
            ("max_cost", settings.max_cost, settings.cost(read, written)),
        ):
            if cap is not None and needed > cap:
                self._cap_in_the_way = name
                return False
        self._reserved[position] = (prompt_tokens, max_tokens)
        return True

    def settle(self, position: int, completion: Completion) -> None:
        usage = self._usage
        self._reserved.pop(position, None)
        usage.requests += 1
        usage.prompt_tokens += completion.prompt_tokens
        usage.completion_tokens += completion.completion_tokens
        usage.cost = self._settings.cost(usage.prompt_tokens, usage.completion_tokens)

    def cap_error(self, requests_left: int) -> GenerationError:
        usage, name = self._usage, self._cap_in_the_way
        cost = f" at a cost of {usage.cost:.4g}" if self._settings.has_prices else ""
        return GenerationError(
            f"Stopped at `{name}: {getattr(self._settings, name)}`, which the next request could"
            f" exceed. This run spent {usage.prompt_tokens + usage.completion_tokens:,} tokens"
            f"{cost} on {usage.requests:,} requests, and {requests_left:,} are left. Finished work"
            f" is kept and is not paid for again: raise `{name}` and run again."
        )


def estimate_prompt_tokens(request: Request) -> int:
    """On the high side, since a cap depends on it: English has over four bytes to a token."""
    schema = "" if request.schema is None else json.dumps(dict(request.schema))
    chat_template_tokens = 40
    return estimate_tokens(request.system + request.prompt + schema) + chat_template_tokens


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 3)
