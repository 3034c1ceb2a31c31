"""Ending other processes when this one is killed."""

import subprocess
from collections.abc import Iterable


class Lifeline:
    """A shell reads from a pipe that only this process holds, and kills the others if it breaks.

    vLLM's engine process does not notice a `kill -9` of its parent. It would keep the GPU's memory
    from the run that resumes.
    """

    def __init__(self, process_ids: Iterable[object]) -> None:
        command = ["sh", "-c", 'read -r _ || kill -9 "$@"', "sh", *map(str, process_ids)]
        self._watcher = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def release(self) -> None:
        self._watcher.communicate(b"\n")
