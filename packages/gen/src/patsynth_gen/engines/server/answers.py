"""Reading what a server sent back: a completion, or which kind of failure."""

import re
import time
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from patsynth_core.engine import Completion, Request
from patsynth_gen.engines.budget import estimate_prompt_tokens, estimate_tokens, was_cut
from patsynth_gen.engines.chat import PROMPT_TOO_LONG

REFUSED = Completion(text="", finish="refused")
TOO_LONG = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum (context|model) length|context window"
    r"|(prompt|input) is too long|exceeds the .{0,30}(context|maximum number of tokens)"
    r"|(longer|greater) than the .{0,30}(context|maximum)|max.model.len|context length of only",
    re.IGNORECASE,
)
NO_ROOM_TO_THINK = re.compile(r"model output limit|could not finish the message", re.IGNORECASE)
FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt", re.IGNORECASE)
BLOCKING_FINISH = re.compile(r"filter|safety|recitation|block|prohibit|refus|spii|guardrail")
FULL = re.compile(r"context size has been exceeded|server busy|concurren", re.IGNORECASE)
OUT_OF_QUOTA = re.compile(r"insufficient_quota|(spend|billing_hard)_limit")


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Details(BaseModel):
    reasoning_tokens: NonNegativeInt | None = None
    cached_tokens: NonNegativeInt | None = None


class _Counts(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None

    @property
    def cached(self) -> int:
        return (self.prompt_tokens_details or _Details()).cached_tokens or 0

    @property
    def read(self) -> int:
        """The prompt's tokens. Some servers leave the cached ones out of their count."""
        counted = self.prompt_tokens or 0
        return counted + self.cached if self.cached > counted else counted

    @property
    def unlisted_tokens(self) -> int:
        """Billed tokens that show only in the total, as Gemini's thoughts do."""
        listed = self.read + (self.completion_tokens or 0)
        return max(0, (self.total_tokens or 0) - listed) if self.prompt_tokens else 0


class _Answer(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Counts | None = None
    error: object = None


@dataclass(frozen=True, slots=True)
class Reply:
    """`no_room_to_think` says that the model's thoughts left too little of the token limit."""

    completion: Completion
    worth_keeping: bool = False
    no_room_to_think: bool = False


def read_reply(payload: object, request: Request) -> Reply:
    """Raises ValueError if this is no finished chat completion."""
    answer = _Answer.model_validate(payload)
    if answer.error or not (answer.choices or answer.usage):
        raise ValueError("this is no chat completion")
    choice, counts = (answer.choices or [_Choice()])[0], answer.usage or _Counts()
    message, finish = choice.message or _Message(), _finish(choice)
    content = message.content or ""
    if not isinstance(content, str):
        content = "".join(part.text for part in content if part.type == "text")
    written = counts.completion_tokens or min(estimate_tokens(content), request.max_tokens)
    completion = Completion(
        # Half of a surrogate pair is valid JSON, but cannot be written to a UTF-8 file.
        text="" if finish == "refused" else content.encode(errors="replace").decode(),
        finish=finish,
        prompt_tokens=counts.read or estimate_prompt_tokens(request),
        completion_tokens=max(written, (counts.completion_tokens or 0) + counts.unlisted_tokens),
        cached_tokens=counts.cached,
    )
    if was_cut(request, completion):
        return Reply(replace(completion, text="", finish="prompt_too_long"))
    thoughts = (
        message.reasoning,
        message.reasoning_content,
        counts.unlisted_tokens,
        (counts.completion_tokens_details or _Details()).reasoning_tokens,
    )
    no_room_to_think = finish == "length" and any(thoughts)
    usable = completion.text.strip() and not _was_cut_by_context(payload, completion, request)
    return Reply(completion, bool(usable) and not no_room_to_think, no_room_to_think)


def _finish(choice: _Choice) -> Literal["stop", "length", "refused"]:
    reason = (choice.finish_reason or "").lower()
    if reason in ("error", "abort"):
        raise ValueError("the server broke the reply off")
    if reason in ("length", "max_tokens", "model_length"):
        return "length"
    blocked = choice.message is None or choice.message.refusal or BLOCKING_FINISH.search(reason)
    return "refused" if blocked else "stop"


def _was_cut_by_context(payload: object, completion: Completion, request: Request) -> bool:
    """llama-server, known by its `timings`, also says "length" when its context fills up."""
    stopped_short = (
        completion.finish == "length" and completion.completion_tokens < request.max_tokens
    )
    return stopped_short and isinstance(payload, dict) and "timings" in payload


def failure_of_this_request(status: int, complaint: str, request: Request) -> Reply | None:
    if status == 413 or (status in (400, 422) and TOO_LONG.search(complaint)):
        return Reply(PROMPT_TOO_LONG)
    if status == 400 and NO_ROOM_TO_THINK.search(complaint):
        read, written = estimate_prompt_tokens(request), request.max_tokens
        spent = Completion(text="", finish="length", prompt_tokens=read, completion_tokens=written)
        return Reply(spent, no_room_to_think=True)
    return Reply(REFUSED) if status == 400 and FILTERED.search(complaint) else None


def remedy_for_lasting_failure(status: int, complaint: str) -> str | None:
    """None if the same request may yet succeed, or another one would."""
    if status == 402 or OUT_OF_QUOTA.search(complaint):
        return "the account's quota is used up, so add credit or raise its limit"
    if status in (400, 408, 409, 422, 425, 429) or (status >= 500 and status != 501):
        return None
    if status < 400:
        return "redirects are not followed, so set `url` to the final address"
    return "check `model`, and that `url` ends where the API begins, usually in /v1"


def seconds_to_wait(retry_after: str | None) -> float:
    """`Retry-After` holds seconds or a date."""
    try:
        return max(0.0, float(retry_after or 0))
    except ValueError:
        date = parsedate_tz(retry_after)
        return 0.0 if date is None else max(0.0, mktime_tz(date) - time.time())
