"""Workers on this machine."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from patsynth_core.errors import SettingsError
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.hardware import visible_gpus


def _prepare(threads: int, gpus: str | None) -> None:
    # PyTorch reads these when it starts.
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if gpus is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpus
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Process:
    """A pool of one, since a death breaks the whole pool that it happens in."""

    def __init__(self, threads: int, gpus: str | None) -> None:
        self.gpus, self.is_stopped = gpus, False
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, context, initializer=_prepare, initargs=(threads, gpus))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(function, *arguments)
        except BrokenExecutor as died_while_idle:
            failed: Future[Any] = Future()
            failed.set_exception(died_while_idle)
            return failed

    def stop(self) -> None:
        self.is_stopped = True
        self._pool.shutdown(wait=False, cancel_futures=True)


class Processes:
    def __init__(self, settings: ExecutorSettings, gpus: int) -> None:
        self._settings, self._wanted, self.threads = settings, gpus, settings.cpus_per_cell
        # What a worker may get as its CUDA_VISIBLE_DEVICES. None leaves that as it is.
        self._seats: list[str | None] = [None]
        self._started: list[Process] = []

    def open(self) -> int:
        room = max(1, (os.cpu_count() or 1) // self.threads)
        gpus = visible_gpus() if self._wanted else []
        if share := self._settings.gpus_for(self._wanted, bool(gpus)):
            size = max(1, int(share))
            starts = range(0, len(gpus) - size + 1, size)
            self._seats = [",".join(gpus[start : start + size]) for start in starts]
            if not self._seats:
                raise SettingsError(
                    f"This machine has {len(gpus)} GPUs: lower executor.gpus_per_cell."
                )
            room = min(room, len(self._seats) * max(1, int(1 / share)))
        elif gpus:
            self._seats = [""]
        return self._settings.workers or room

    def start_worker(self) -> Process:
        taken = [each.gpus for each in self._started if not each.is_stopped]
        self._started.append(Process(self.threads, min(self._seats, key=taken.count)))
        return self._started[-1]

    def close(self) -> None:
        pass
