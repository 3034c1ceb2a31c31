"""The process that stages share, so that Python starts and imports once for all of them."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from patsynth.stages import COLLECT_AFTER
from patsynth_core.console import use_utf8
from patsynth_core.errors import PatsynthError

# These keep memory, a GPU or a cluster until their process ends.
HEAVY_MODULES = ("torch", "ray")
# Every round needs these, so they are imported while DVC hashes the outputs of earlier stages.
IMPORTED_WHILE_IDLE = (
    *(f"patsynth.stages.{each}" for each in ("code", "train", "verdict")),
    "scipy.sparse.csgraph",
)


class Worker:
    """Calls functions in another process, which is replaced after a failure or a heavy call."""

    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        self.begin(function, *arguments)
        self.wait()

    def begin(self, function: Callable[..., object], *arguments: object) -> None:
        if not self._running:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,))
            process.start()
            theirs.close()
            self._running = process, ours
        # If it died while idle, `wait` says so.
        with suppress(ConnectionError):
            self._running[1].send((function, arguments))

    def wait(self) -> None:
        """Wait for the call that was begun, and raise its error."""
        assert self._running
        process, connection = self._running
        try:
            error, is_heavy = connection.recv()
        except (EOFError, ConnectionError):
            error, is_heavy = None, None
        if error is not None or is_heavy is not False:
            self.stop()
        if is_heavy is None:
            raise PatsynthError(_cause_of_death(process.exitcode))
        if error is not None:
            raise PatsynthError(error)

    def stop(self) -> None:
        """End the process, and wait until its memory is free."""
        if self._running:
            (process, connection), self._running = self._running, None
            connection.close()
            process.join()


def _cause_of_death(status: int | None) -> str:
    if status and status < 0:
        return f"The stage was killed by signal {-status}. If memory ran out, free some."
    return f"The stage ended with status {status}."


def _serve(connection: Connection) -> None:
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    use_utf8()
    # What stages print is progress. Windows closes a console's handle when it is replaced.
    sys.stdout = sys.stderr
    if sys.platform != "win32":
        os.dup2(2, 1)
    gc.set_threshold(COLLECT_AFTER)
    unimported = list(IMPORTED_WHILE_IDLE)
    with suppress(KeyboardInterrupt):
        while True:
            while unimported and not connection.poll():
                import_module(unimported.pop(0))
            try:
                function, arguments = connection.recv()
            except (EOFError, ConnectionError):
                break
            error = _error_of(function, arguments)
            is_heavy = any(each in sys.modules for each in HEAVY_MODULES)
            with suppress(ConnectionError):
                connection.send((error, is_heavy))
            if is_heavy or error is not None:
                return
    # Collecting the imported modules at exit takes longer than most stages.
    gc.freeze()


def _error_of(function: Callable[..., object], arguments: tuple[object, ...]) -> str | None:
    try:
        function(*arguments)
    except (PatsynthError, OSError) as error:
        return str(error)
    finally:
        sys.stdout.flush()
    return None


def _leave_with_parent() -> None:
    """A killed run holds no lock, so its stage must not go on writing beside the next run's."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
