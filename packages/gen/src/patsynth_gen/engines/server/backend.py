"""Keeps a bounded number of requests in flight, and stores each reply before sending the next."""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.progress import Advance, note, progress
from patsynth_gen.engines.backend import Job, Steps
from patsynth_gen.engines.budget import estimate_prompt_tokens
from patsynth_gen.engines.server.answers import Reply
from patsynth_gen.engines.server.client import ChatClient

SECONDS_BETWEEN_LOOKS = 1.0
RAISE_CONTEXT = "Give the model a longer context, in Ollama with OLLAMA_CONTEXT_LENGTH=16384."


class ServerBackend:
    def __init__(self, settings: EngineSettings) -> None:
        self._client = ChatClient(settings)
        self._is_capped = bool(settings.max_cost or settings.max_total_tokens)
        self._has_warned = False

    def run(self, job: Job) -> Steps:
        self._client.has_worked |= job.has_worked
        with progress("Replies from the server", len(job.requests)) as advance:
            flight = _Flight(job, self._client, advance)
            try:
                while flight.fill(self._room()):
                    yield
                    flight.collect(SECONDS_BETWEEN_LOOKS)
            except GeneratorExit:
                # Requests already sent are paid for, so their replies are worth the wait.
                flight.cancelled.set()
                while flight.running:
                    flight.collect(SECONDS_BETWEEN_LOOKS)
                raise
            finally:
                flight.cancelled.set()
                flight.collect(0)
        if flight.longest_cut and not self._has_warned:
            self._has_warned = True
            note(
                f"Warning: the server read only {flight.longest_cut:,} tokens of a longer prompt. "
                f"Such replies are not used. {RAISE_CONTEXT}"
            )
        yield
        if flight.errors:
            raise flight.errors[0]

    def close(self) -> None:
        self._client.close()

    def _room(self) -> int:
        """Under a cap the first request goes alone, to show what the model spends on thoughts."""
        window = self._client.window
        return window.size if window.replies or not self._is_capped else 1


class _Flight:
    """Threads only talk to the server. The memo is written from the caller's thread."""

    def __init__(self, job: Job, client: ChatClient, advance: Advance) -> None:
        self.running = self.longest_cut = 0
        self.errors: list[Exception] = []
        self.cancelled = threading.Event()
        self._job, self._client, self._advance = job, client, advance
        self._waiting = deque(range(len(job.requests)))
        self._had_room: set[int] = set()
        self._results: SimpleQueue[tuple[int, Reply | Exception | None]] = SimpleQueue()

    def fill(self, concurrency: int) -> bool:
        """Start what may be started, and say whether anything is in flight."""
        while self._waiting and self.running < concurrency and not self.cancelled.is_set():
            position, thinking = self._waiting[0], self._client.dialect.thinking_tokens
            request = self._job.requests[position]
            extra = thinking + self._client.most_tokens_over_limit
            if not self._job.admit(position, estimate_prompt_tokens(request), extra):
                break
            if thinking:
                self._had_room.add(position)
                request = replace(request, max_tokens=request.max_tokens + thinking)
            # Unlike a pool's threads, a daemon does not hold up Ctrl-C until the server answers.
            threading.Thread(target=self._ask, args=(position, request), daemon=True).start()
            self._waiting.popleft()
            self.running += 1
        return self.running > 0

    def collect(self, seconds: float) -> None:
        results = []
        with suppress(Empty):
            results.append(self._results.get(timeout=seconds))
            while True:
                results.append(self._results.get_nowait())
        self.running -= len(results)
        self.errors += [result for _, result in results if isinstance(result, Exception)]
        outcomes = {place: result for place, result in results if isinstance(result, Reply)}
        for place in outcomes.keys() - self._had_room:
            if outcomes[place].no_room_to_think:
                self._client.dialect.make_room_to_think()
                self._job.charge(place, outcomes.pop(place).completion)
                self._waiting.appendleft(place)
        for completion in (each.completion for each in outcomes.values()):
            if completion.finish == "prompt_too_long":
                self.longest_cut = max(self.longest_cut, completion.prompt_tokens)
        self._job.finish({p: o.completion for p, o in outcomes.items() if o.worth_keeping})
        self._job.fail({p: o.completion for p, o in outcomes.items() if not o.worth_keeping})
        if outcomes or self.running:
            self._advance(len(outcomes))

    def _ask(self, position: int, request: Request) -> None:
        result: Reply | Exception | None
        try:
            result = self._client.ask(request, self.cancelled)
        except Exception as error:  # Raised again in the caller's thread.
            self.cancelled.set()
            result = error
        self._results.put((position, result))
