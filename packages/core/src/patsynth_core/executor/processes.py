"""Workers on this machine."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from patsynth_core.executor.settings import ExecutorSettings


def _prepare(threads: int) -> None:
    # PyTorch reads this when it is imported.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Process:
    """A pool of one, since a death breaks the whole pool that it happens in."""

    def __init__(self, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, context, initializer=_prepare, initargs=(threads,))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(function, *arguments)
        except BrokenExecutor as died_while_idle:
            failed: Future[Any] = Future()
            failed.set_exception(died_while_idle)
            return failed

    def stop(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Processes:
    def __init__(self, settings: ExecutorSettings) -> None:
        self._workers, self.threads = settings.workers, settings.cpus_per_cell

    def open(self) -> int:
        return self._workers or max(1, (os.cpu_count() or 1) // self.threads)

    def start_worker(self) -> Process:
        return Process(self.threads)

    def close(self) -> None:
        pass
