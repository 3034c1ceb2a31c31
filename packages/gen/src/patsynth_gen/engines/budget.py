"""What generation has used, and the caps on it."""

import json
import re
from dataclasses import dataclass

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_core.scripts import HAN, HANGUL, KANA

TOKEN_OR_MORE = re.compile(rf"[{HAN}{KANA}{HANGUL}]{{1,2}}|\w+|[^\w\s]+")
# No server keeps less of a prompt. A lower count leaves out what was in its cache.
FEWEST_TOKENS_KEPT = 500


@dataclass(slots=True)
class Usage:
    """New work, then what came from the memo. `seconds` leaves out `loading_seconds`."""

    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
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
        claims = [(prompt_tokens, max_tokens), *self._reserved.values()]
        read, written = map(sum, zip(*claims, strict=True))
        used = usage.prompt_tokens + usage.completion_tokens
        for name, cap, needed in (
            ("max_total_tokens", settings.max_total_tokens, used + read + written),
            ("max_cost", settings.max_cost, round(usage.cost + settings.cost(read, written), 12)),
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
        usage.cached_tokens += completion.cached_tokens
        usage.cost += self._settings.cost(
            completion.prompt_tokens, completion.completion_tokens, completion.cached_tokens
        )

    def cap_error(self, requests_left: int) -> GenerationError:
        usage, name = self._usage, self._cap_in_the_way
        cost = f" at a cost of {usage.cost:.4g}" if self._settings.has_prices else ""
        return GenerationError(
            f"Stopped at `{name}: {getattr(self._settings, name)}`, which the next request could"
            f" exceed. This run spent {usage.prompt_tokens + usage.completion_tokens:,} tokens"
            f"{cost} on {usage.requests:,} requests, and {requests_left:,} are left. Finished work"
            f" is kept and is not paid for again: raise `{name}` and run again."
            + cache_advice(self._settings, usage)
        )


def cache_advice(settings: EngineSettings, usage: Usage) -> str:
    """A sentence to add to a cost that counts cached tokens at the full price, if it does."""
    if (
        not (usage.cached_tokens and settings.has_prices)
        or settings.cached_price_per_million is not None
    ):
        return ""
    return (
        f" The server had {usage.cached_tokens:,} of the tokens in its cache, so the bill may be "
        "lower: set `cached_price_per_million`."
    )


def estimate_prompt_tokens(request: Request) -> int:
    """On the high side, since a cap depends on it: English has over four bytes to a token."""
    schema = "" if request.schema is None else json.dumps(dict(request.schema))
    chat_template_tokens = 40
    return estimate_tokens(request.system + request.prompt + schema) + chat_template_tokens


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // 3)


def was_cut(request: Request, completion: Completion) -> bool:
    """Whether a server read far less than it was sent, as Ollama does without an error.

    A count that fits the prompt without its system message is taken for a hit in the cache.
    """
    read = completion.prompt_tokens
    if not FEWEST_TOKENS_KEPT <= read < _fewest_tokens(f"{request.system} {request.prompt}"):
        return False
    return not _fewest_tokens(request.prompt) <= read <= estimate_tokens(request.prompt)


def _fewest_tokens(text: str) -> float:
    pieces = TOKEN_OR_MORE.findall(text)
    return max(0.8 * len(pieces), sum(min(len(each), 20) for each in pieces) / 6)
