"""One request to the server, tried again for as long as that is worth it."""

import os
import random
import re
import threading
import time
from dataclasses import dataclass
from typing import Any

import httpx2
import openai

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_core.progress import SECONDS_BETWEEN_LINES, note
from patsynth_gen.engines.server import answers
from patsynth_gen.engines.server.dialect import Dialect

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 20.0
CONNECT_SECONDS = 10.0
# An address that has never answered is more likely wrong than busy.
FIRST_CONTACT_SECONDS = 1.0
HEALTH_CHECK = Request(prompt="Say OK.", max_tokens=1, temperature=1, seed=0)


@dataclass(frozen=True, slots=True)
class Outcome:
    completion: Completion
    worth_keeping: bool


@dataclass(frozen=True, slots=True)
class Setback:
    """A failure that may pass. There is no status if the server did not answer."""

    description: str
    status: int | None = None
    retry_after: float = 0.0


class ChatClient:
    """Safe to share between threads."""

    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._dialect = Dialect(settings)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise GenerationError("OPENAI_API_KEY holds characters that no key has: set it again.")
        # A client for each request in flight: one shared pool scans all its connections each time.
        self._idle: list[openai.OpenAI] = []
        self._certificates = httpx2.create_ssl_context()
        self._has_answered = False
        self._last_success = self._last_note = self._quiet_until = -float("inf")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def ask(self, request: Request, cancelled: threading.Event) -> Outcome | None:
        """None if cancelled while waiting to try."""
        pause, longest_pause, failing_since = 0.0, FIRST_PAUSE_SECONDS, float("inf")
        while not cancelled.wait(max(pause, self._quiet_until - time.monotonic())):
            result = self._send(request)
            if isinstance(result, Outcome):
                return result
            now = time.monotonic()
            failing_since = min(failing_since, now)
            if result.status == 429:  # A rate limit that lets other requests through is no outage.
                failing_since = max(failing_since, self._last_success)
            pause = max(result.retry_after, longest_pause * random.uniform(0.5, 1))
            longest_pause = min(2 * longest_pause, LONGEST_PAUSE_SECONDS)
            if now + pause - failing_since > self._patience():
                return self._give_up(result)
            self._quiet_until = max(self._quiet_until, now + result.retry_after)
            if self._has_answered and now - self._last_note > SECONDS_BETWEEN_LINES:
                self._last_note = now
                note(f"The server {result.description}; trying again in {pause:.1f} s.")
        return None

    def _patience(self) -> float:
        seconds = self._settings.retry_seconds
        return seconds if self._has_answered else min(seconds, FIRST_CONTACT_SECONDS)

    def _send(self, request: Request) -> Outcome | Setback:
        body = self._dialect.body(request)
        try:
            payload = self._post(body)
            completion = answers.read_completion(payload, request)
        except openai.APIStatusError as error:
            self._has_answered = True
            status, complaint = error.status_code, error.response.text
            retry_after = answers.seconds_to_wait(error.response.headers.get("retry-after"))
        except openai.APITimeoutError:
            return Setback("did not answer within `timeout_seconds`")
        except openai.APIConnectionError as error:
            return Setback(f"cannot be reached ({self._quote(str(error.__cause__ or error))})")
        except (ValueError, openai.APIResponseValidationError):
            return Setback("sent something other than a finished chat completion")
        else:
            self._has_answered, self._last_success = True, time.monotonic()
            cut_short = answers.was_cut_by_context(payload, completion, request)
            return Outcome(completion, worth_keeping=not cut_short)

        if failure := answers.failure_of_this_request(status, complaint):
            # The server's context can grow without any change to our settings.
            return Outcome(failure, worth_keeping=failure.finish == "refused")
        if status in (400, 422) and self._dialect.learn(complaint, body):
            return self._send(request)
        # The text of a 401 tends to quote part of the key.
        detail = f" ({self._quote(complaint)})" if complaint and status != 401 else ""
        description = f"answered HTTP {status}{detail}"
        if remedy := answers.remedy_for_lasting_failure(status, complaint):
            raise self._error(description, remedy)
        return Setback(description, status, retry_after)

    def _post(self, body: dict[str, Any]) -> object:
        try:
            sdk = self._idle.pop()
        except IndexError:
            sdk = self._connect()
        try:
            return sdk.post("/chat/completions", body=body, cast_to=object)
        finally:
            self._idle.append(sdk)

    def _connect(self) -> openai.OpenAI:
        url = str(self._settings.url)
        return openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(self._settings.timeout_seconds, connect=CONNECT_SECONDS),
            # A proxy named in the environment could read plain HTTP, so only HTTPS may use one.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                verify=self._certificates,
                trust_env=url.lower().startswith("https:"),
            ),
        )

    def _give_up(self, setback: Setback) -> Outcome:
        if setback.status == 500 and isinstance(self._send(HEALTH_CHECK), Outcome):
            note(f"Leaving out one request, to which the server always {setback.description}.")
            return Outcome(answers.REFUSED, worth_keeping=False)
        if setback.retry_after:
            remedy = f"it asks for a pause of {setback.retry_after:.0f} s, so wait, lower"
            remedy += " `concurrency` or raise `retry_seconds`"
        elif setback.status is not None:
            remedy = "see its log, lower `concurrency` or raise `retry_seconds`"
        else:
            remedy = "check that it is running and that `url` is its API, usually ending in /v1"
        raise self._error(setback.description, remedy)

    def _error(self, description: str, remedy: str) -> GenerationError:
        return GenerationError(
            f"The server at {self._settings.url} {description}: {remedy}. Finished work is kept."
        )

    def _quote(self, text: str) -> str:
        if self._key:
            text = text.replace(self._key, "[key]")
        return re.sub(r"[\s\x00-\x1f]+", " ", text).strip()[:300]
