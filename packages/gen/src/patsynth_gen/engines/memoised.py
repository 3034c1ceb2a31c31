"""The engine that the rest of patsynth sees: the memo first, a model for what is missing."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from weakref import WeakSet

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines.backend import Backend, Job, Steps, start_backend
from patsynth_gen.engines.budget import Budget, Usage, was_cut
from patsynth_gen.engines.store import CompletionStore

Completions = Generator[tuple[int, Completion], None, None]


class MemoisedEngine:
    def __init__(
        self,
        settings: EngineSettings,
        memo: Memo,
        start: Callable[[EngineSettings], Backend] | None = None,
    ) -> None:
        self.usage, self._start, self.has_worked = Usage(), start or start_backend, False
        self._settings = settings
        self._store = CompletionStore(settings, memo)
        self._backend: Backend | None = None
        self._calls: WeakSet[Completions] = WeakSet()

    def is_remembered(self, request: Request) -> bool:
        return self._remembered(self.key(request), request) is not None

    def key(self, request: Request) -> str:
        """A digest of the request and of the model that answers it."""
        return self._store.key(request)

    def _remembered(self, key: str, request: Request) -> Completion | None:
        """Earlier versions stored replies to prompts that the server had cut."""
        stored = self._store.get(key)
        is_cut = stored and self._settings.engine == "server" and was_cut(request, stored)
        return None if is_cut else stored

    def complete(self, requests: Sequence[Request]) -> Completions:
        """Yield positions with completions, remembered ones first. Each is stored beforehand.

        One call runs at a time: a new one ends any that was left unfinished.
        """
        self._end_calls()
        call = self._complete(requests)
        self._calls.add(call)
        return call

    def close(self) -> None:
        """Store the replies still on their way, and free the model. The memo stays open."""
        self._end_calls()
        if self._backend is not None:
            self._backend.close()
            self._backend = None

    def _end_calls(self) -> None:
        for call in list(self._calls):
            call.close()

    def _complete(self, requests: Sequence[Request]) -> Completions:
        positions: defaultdict[str, list[int]] = defaultdict(list)
        for position, request in enumerate(requests):
            positions[self._store.key(request)].append(position)
        missing: list[str] = []
        for key, places in positions.items():
            if (completion := self._remembered(key, requests[places[0]])) is None:
                missing.append(key)
            else:
                self.usage.add_remembered(completion)
                self.has_worked = True
                yield from ((place, completion) for place in places)
        if missing:
            distinct = [requests[positions[key][0]] for key in missing]
            with closing(self._generate(missing, distinct)) as generated:
                for index, completion in generated:
                    yield from ((place, completion) for place in positions[missing[index]])

    def _generate(self, keys: Sequence[str], requests: Sequence[Request]) -> Completions:
        budget = Budget(self._settings, self.usage)
        ready: deque[tuple[int, Completion]] = deque()
        left = len(requests)

        def admit(position: int, prompt_tokens: int, thinking_tokens: int = 0) -> bool:
            limit = requests[position].max_tokens + thinking_tokens
            return budget.reserve(position, prompt_tokens, limit)

        def pass_on(completions: Mapping[int, Completion]) -> None:
            for position, completion in completions.items():
                budget.settle(position, completion)
            ready.extend(completions.items())

        def finish(completions: Mapping[int, Completion]) -> None:
            usable = (
                (keys[position], done)
                for position, done in completions.items()
                if (check := requests[position].check) is None or check(done)
            )
            self._store.put(dict(usable))
            pass_on(completions)

        job = Job(requests, admit, finish, pass_on, budget.settle, self.has_worked)
        with closing(self._started().run(job)) as steps:
            working = True
            while working:
                working = self._take_step(steps)
                while ready:
                    left -= 1
                    yield ready.popleft()
        if left:
            raise budget.cap_error(left)

    def _started(self) -> Backend:
        if self._backend is None:
            began = time.perf_counter()
            self._backend = self._start(self._settings)
            self.usage.loading_seconds += time.perf_counter() - began
        return self._backend

    def _take_step(self, steps: Steps) -> bool:
        began = time.perf_counter()
        try:
            return next(steps, False) is None
        finally:
            self.usage.seconds += time.perf_counter() - began
