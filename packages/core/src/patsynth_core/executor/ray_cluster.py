"""Workers on Ray. They are actors, so that each keeps its GPUs and the model it has loaded."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from patsynth_core.errors import SettingsError
from patsynth_core.executor.settings import ExecutorSettings

# Under `uv run`, Ray would otherwise upload the project's folder to the cluster.
PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def require_ray() -> None:
    if not find_spec("ray"):
        raise SettingsError("executor.kind is ray, which is not installed: install patsynth[ray].")


def without_api_server() -> AbstractContextManager[object]:
    """Even with usage statistics off, that process of a head node asks the metadata addresses of
    three clouds where it runs. Ray has no switch for it, and cells do not need it."""
    return patch("ray._private.node.Node.start_api_server")


class _Caller:
    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)


class Actor:
    def __init__(self, settings: ExecutorSettings) -> None:
        import ray

        needs = {"num_cpus": settings.cpus_per_cell, "num_gpus": settings.gpus_per_cell}
        self._handle = ray.remote(_Caller).options(**needs).remote()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._handle.call.remote(function, *arguments).future()
        return future

    def stop(self) -> None:
        import ray

        ray.kill(self._handle)


class RayCluster:
    def __init__(self, settings: ExecutorSettings) -> None:
        self._settings, self.threads = settings, settings.cpus_per_cell

    def open(self) -> int:
        address = self._settings.address
        os.environ.update(PRIVATE if address else PRIVATE | LOOPBACK_ONLY)
        require_ray()
        import ray

        # Without an address, Ray would join any cluster that it finds.
        try:
            with without_api_server():
                ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise SettingsError(
                f"Ray cannot be reached at {address or 'this machine'}: {error} Check "
                "executor.address in params.yaml."
            ) from error
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        # A cluster that scales itself may have no such node yet, so `workers` goes unchecked.
        if room := self._settings.workers or sum(map(self._cells_on, nodes)):
            return room
        self.close()
        raise SettingsError(
            f"No Ray node has {self.threads} CPUs and {self._settings.gpus_per_cell:g} GPUs: lower "
            "executor.cpus_per_cell or executor.gpus_per_cell in params.yaml."
        )

    def _cells_on(self, node: dict[str, float]) -> int:
        needs = {"CPU": self.threads, "GPU": self._settings.gpus_per_cell}
        return int(min(node.get(kind, 0) / amount for kind, amount in needs.items() if amount))

    def start_worker(self) -> Actor:
        return Actor(self._settings)

    def close(self) -> None:
        import ray

        ray.shutdown()
