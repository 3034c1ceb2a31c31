"""One request to the server, tried again for as long as that is worth it."""

import random
import re
import threading
import time
from dataclasses import dataclass, replace
from typing import Any

import httpx2

from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_core.progress import SECONDS_BETWEEN_LINES, note
from patsynth_gen.engines.server import access, answers
from patsynth_gen.engines.server.answers import Reply
from patsynth_gen.engines.server.dialect import Dialect
from patsynth_gen.engines.server.window import Ticket, Window

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 20.0
CONNECT_SECONDS = 10.0
# An address that has never answered is more likely wrong than busy.
FIRST_CONTACT_SECONDS = 1.0
TRIES_BEFORE_DOUBT = 3
HEALTH_CHECK_TOKENS = 16
REJECTED = (400, 422)
# A server that has worked may reject so many requests in a row before it counts as broken.
MOST_REJECTED = 16
CHECK_SETTINGS = "check `model`, `extra_body` and the sampling settings"
TIMED_OUT = "did not answer within `timeout_seconds`"
EMPTY = "answered with no reply"


@dataclass(frozen=True, slots=True)
class Setback:
    """A failure that may pass. There is no status if the server did not answer.

    `crowded` says that our other requests may have caused it.
    """

    description: str
    status: int | None = None
    retry_after: float = 0.0
    crowded: bool = False
    complaint: str = ""


class ChatClient:
    """Safe to share between threads."""

    def __init__(self, settings: EngineSettings) -> None:
        self.dialect, self.window = Dialect(settings), Window(settings)
        self.most_tokens_over_limit = self._rejected = 0
        self._settings, self._url = settings, access.chat_url(settings)
        self._key, self._headers = access.api_key(settings), access.headers(settings)
        # A client for each request in flight: one shared pool scans all its connections each time.
        self._idle: list[httpx2.Client] = []
        self._certificates = httpx2.create_ssl_context()
        self._has_answered = self.has_worked = False
        self._last_success = self._last_note = self._quiet_until = -float("inf")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def ask(self, request: Request, cancelled: threading.Event) -> Reply | None:
        """None if cancelled while waiting to try."""
        pause, longest_pause, failing_since = 0.0, FIRST_PAUSE_SECONDS, float("inf")
        began, tries, was_crowded = time.monotonic(), 0, False
        while not cancelled.wait(max(pause, self._quiet_until - time.monotonic())):
            result = self._attempt(request, cancelled, doubt_schema=False)
            tries += 1
            if isinstance(result, Setback) and tries == TRIES_BEFORE_DOUBT:
                result = self._diagnose(request, result, cancelled)
            if not isinstance(result, Setback):
                return result
            now = time.monotonic()
            failing_since = min(failing_since, now)
            # A rate limit or a queue that lets other requests through is no outage.
            if result.status == 429 or was_crowded:
                failing_since = max(failing_since, self._last_success)
            was_crowded = result.crowded
            pause = max(result.retry_after, longest_pause * random.uniform(0.5, 1))
            longest_pause = min(2 * longest_pause, LONGEST_PAUSE_SECONDS)
            is_late = now + pause - failing_since > self._patience()
            if result.status in REJECTED or (is_late and not result.crowded):
                return self._give_up(request, result, began, cancelled)
            self._quiet_until = max(self._quiet_until, now + result.retry_after)
            if self._has_answered and now - self._last_note > SECONDS_BETWEEN_LINES:
                self._last_note = now
                note(f"The server {result.description}; trying again in {pause:.1f} s.")
        return None

    def _patience(self) -> float:
        seconds = self._settings.retry_seconds
        return seconds if self._has_answered else min(seconds, FIRST_CONTACT_SECONDS)

    def _diagnose(
        self, request: Request, setback: Setback, cancelled: threading.Event
    ) -> Reply | Setback | None:
        """Look for the cause in the request, so that it need not wait out `retry_seconds`."""
        if setback.description == EMPTY and self._is_healthy(request, cancelled):
            return self._leave_out(setback)
        has_doubtful_schema = self.dialect.simpler_form(request, self.dialect.form) is not None
        if setback.status == 500 and has_doubtful_schema and self._is_healthy(request, cancelled):
            return self._attempt(request, cancelled, doubt_schema=True)
        return setback

    def _give_up(
        self, request: Request, setback: Setback, began: float, cancelled: threading.Event
    ) -> Reply | None:
        if setback.status in REJECTED and self.dialect.blames_a_setting(setback.complaint):
            raise self._error(setback.description, CHECK_SETTINGS)
        # A health check is so short that it passes where every real request is too slow.
        hangs_alone = setback.description == TIMED_OUT and self._last_success > began
        is_suspect = hangs_alone or setback.status in (200, 500, *REJECTED)
        if is_suspect and self._is_healthy(request, cancelled):
            if setback.status == 500:
                last = self._attempt(request, cancelled, doubt_schema=True)
                return self._leave_out(last) if isinstance(last, Setback) else last
            return self._leave_out(setback)
        self._rejected += 1
        if setback.status in REJECTED and self.has_worked and self._rejected <= MOST_REJECTED:
            return self._leave_out(setback)
        if cancelled.is_set():
            return None
        raise self._error(setback.description, _remedy(setback))

    def _leave_out(self, setback: Setback) -> Reply:
        if (now := time.monotonic()) - self._last_note > SECONDS_BETWEEN_LINES:
            self._last_note = now
            note(f"Leaving out a request until the next run: the server {setback.description}.")
        return Reply(answers.REFUSED)

    def _is_healthy(self, request: Request, cancelled: threading.Event) -> bool:
        """Whether the server answers a harmless prompt with this request's sampling."""
        harmless = replace(
            request, system="", prompt="Say OK.", schema=None, max_tokens=HEALTH_CHECK_TOKENS
        )
        return isinstance(self._attempt(harmless, cancelled, doubt_schema=False), Reply)

    def _attempt(
        self, request: Request, cancelled: threading.Event, *, doubt_schema: bool
    ) -> Reply | Setback | None:
        """Send the request, and at once again in each simpler way that its rejection suggests."""
        form = self.dialect.form
        while ticket := self.window.enter(cancelled):
            body = self.dialect.body(request, form)
            try:
                result = self._send(request, body, ticket)
            finally:
                self.window.leave()
            if isinstance(result, Reply):
                if result.completion.completion_tokens:
                    self.dialect.accepted(request, form)
                return result
            if result.status in REJECTED and self.dialect.learn(result.complaint, body):
                form = self.dialect.form
                continue
            is_refusal = result.status in REJECTED or (doubt_schema and result.status == 500)
            if not is_refusal or (simpler := self.dialect.simpler_form(request, form)) is None:
                return result
            form = simpler
        return None

    def _send(self, request: Request, body: dict[str, Any], ticket: Ticket) -> Reply | Setback:
        try:
            response = self._post(body)
        except httpx2.ReadTimeout:
            return Setback(TIMED_OUT, crowded=self.window.timed_out(ticket))
        except httpx2.RequestError as error:
            return Setback(f"cannot be reached ({self._quote(str(error))})")
        if not response.is_success:
            self._has_answered = True
            return self._read_complaint(request, response, ticket)
        payload = None
        try:
            reply = answers.read_reply(payload := response.json(), request)
        except ValueError:
            if isinstance(payload, dict) and not payload.get("choices") and "error" not in payload:
                return Setback(EMPTY, response.status_code)
            return Setback("sent something other than a finished chat completion", 200)
        self._has_answered = self.has_worked = True
        self._last_success, self._rejected = time.monotonic(), 0
        self.window.replied(ticket)
        over = reply.completion.completion_tokens - request.max_tokens
        self.most_tokens_over_limit = max(self.most_tokens_over_limit, over)
        return reply

    def _read_complaint(
        self, request: Request, response: httpx2.Response, ticket: Ticket
    ) -> Reply | Setback:
        status, complaint = response.status_code, response.text
        if failure := answers.failure_of_this_request(status, complaint, request):
            return failure
        # The text of a 401 tends to quote part of the key.
        detail = f" ({self._quote(complaint)})" if complaint and status != 401 else ""
        description = f"answered HTTP {status}{detail}"
        if remedy := answers.remedy_for_lasting_failure(status, complaint):
            if status in (401, 403):
                remedy = access.remedy_for_refused_key(self._settings)
            raise self._error(description, remedy)
        is_full = status not in REJECTED and answers.FULL.search(complaint)
        retry_after = answers.seconds_to_wait(response.headers.get("retry-after"))
        crowded = bool(is_full) and self.window.was_full(ticket)
        return Setback(description, status, retry_after, crowded, complaint)

    def _post(self, body: dict[str, Any]) -> httpx2.Response:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = httpx2.Client(
                headers=self._headers,
                timeout=httpx2.Timeout(self._settings.timeout_seconds, connect=CONNECT_SECONDS),
                verify=self._certificates,
                # A proxy named in the environment could read plain HTTP, so only HTTPS may use one.
                trust_env=self._url.startswith("https:"),
            )
        try:
            return connection.post(self._url, json=body)
        finally:
            self._idle.append(connection)

    def _error(self, description: str, remedy: str) -> GenerationError:
        return GenerationError(
            f"The server at {self._settings.url} {description}: {remedy}. Finished work is kept."
        )

    def _quote(self, text: str) -> str:
        if self._key:
            text = text.replace(self._key, "[key]")
        return re.sub(r"[\s\x00-\x1f]+", " ", text).strip()[:300]


def _remedy(setback: Setback) -> str:
    if setback.status in REJECTED:
        return CHECK_SETTINGS
    if setback.description == TIMED_OUT:
        return "raise `timeout_seconds`, or lower `max_tokens`"
    if setback.retry_after:
        pause = f"it asks for a pause of {setback.retry_after:.0f} s"
        return f"{pause}, so wait, lower `concurrency` or raise `retry_seconds`"
    if setback.status in (None, 200):
        return "check that it is running and that `url` is its API, usually ending in /v1"
    return "see its log, lower `concurrency` or raise `retry_seconds`"
