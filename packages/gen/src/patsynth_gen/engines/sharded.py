"""A job in shards, each written by a worker that has its own copy of the model."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_core.executor import open_executor
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Failure, Work
from patsynth_core.progress import progress
from patsynth_gen.engines.backend import Backend, Job, Steps, start_backend
from patsynth_gen.engines.budget import estimate_prompt_tokens

ByPosition = dict[int, Completion]


class ShardWriter:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings

    @cached_property
    def _backend(self) -> Backend:
        return start_backend(self._settings)

    def __call__(self, requests: Sequence[Request]) -> tuple[ByPosition, ByPosition]:
        finished: ByPosition = {}
        failed: ByPosition = {}
        job = Job(requests, lambda *_: True, finished.update, failed.update)
        deque(self._backend.run(job), maxlen=0)
        return finished, failed


class ShardedBackend:
    def __init__(self, settings: EngineSettings, executor: ExecutorSettings) -> None:
        self._writer, self._size = ShardWriter(settings), executor.requests_per_shard
        executor, gpus = executor.on_device(settings.device)
        if settings.engine == "vllm":
            # vLLM takes nearly all the memory of its GPUs, so it cannot share one.
            gpus = settings.tensor_parallel
            share = executor.gpus_per_cell and gpus
            executor = executor.model_copy(update={"gpus_per_cell": share})
        self._executor, self._numbers = open_executor(executor, gpus), count(1)

    def run(self, job: Job) -> Steps:
        waiting = deque(range(len(job.requests)))
        positions_of: dict[Work, list[int]] = {}
        failures: list[str] = []

        def shards() -> Iterator[Work]:
            while not failures and (positions := self._admitted(job, waiting)):
                requests = [job.requests[position] for position in positions]
                work = Work(f"shard {next(self._numbers)}", self._writer, requests)
                positions_of[work] = positions
                yield work

        with progress("Writing replies", len(waiting)) as advance:
            before = None
            # Near a cap, what the finished shards left unspent may admit more.
            while waiting and len(waiting) != before:
                before = len(waiting)
                for work, result in self._executor.run(shards()):
                    positions = positions_of.pop(work)
                    if isinstance(result, Failure):
                        failures.append(f"The {work.name} failed. {result.reason}")
                        continue
                    for hand_over, replies in zip((job.finish, job.fail), result, strict=True):
                        hand_over({positions[row]: reply for row, reply in replies.items()})
                    advance(len(positions))
                    yield
        if failures:
            raise GenerationError("\n".join([*failures, "Finished shards are kept."]))

    def _admitted(self, job: Job, waiting: deque[int]) -> list[int]:
        positions: list[int] = []
        while waiting and len(positions) < self._size:
            if not job.admit(waiting[0], estimate_prompt_tokens(job.requests[waiting[0]])):
                break
            positions.append(waiting.popleft())
        return positions

    def close(self) -> None:
        self._executor.close()
