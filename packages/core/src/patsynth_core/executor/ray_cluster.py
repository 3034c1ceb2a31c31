"""Workers on Ray. They are actors, so that each keeps its GPUs and the model it has loaded."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any
from unittest.mock import patch

from patsynth_core.errors import SettingsError
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.extras import require_extra

# Under `uv run`, Ray would otherwise upload the project's folder to the cluster.
PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def without_api_server() -> AbstractContextManager[object]:
    """Even with usage statistics off, that process of a head node asks the metadata addresses of
    three clouds where it runs. Ray has no switch for it, and cells do not need it."""
    return patch("ray._private.node.Node.start_api_server")


class _Caller:
    def __init__(self, hide_gpus: bool) -> None:
        if hide_gpus:  # Ray shows every GPU to a worker that was given none.
            os.environ["CUDA_VISIBLE_DEVICES"] = ""

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)


class Actor:
    def __init__(self, cpus: int, gpus: float, hide_gpus: bool) -> None:
        import ray

        self._handle = ray.remote(_Caller).options(num_cpus=cpus, num_gpus=gpus).remote(hide_gpus)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._handle.call.remote(function, *arguments).future()
        return future

    def stop(self) -> None:
        import ray

        ray.kill(self._handle)


class RayCluster:
    def __init__(self, settings: ExecutorSettings, gpus: int) -> None:
        self._settings, self.threads = settings, settings.cpus_per_cell
        self._wanted, self._gpus = gpus, 0.0
        self._while_open = ExitStack()

    def open(self) -> int:
        address = self._settings.address
        os.environ.update(PRIVATE if address else PRIVATE | LOOPBACK_ONLY)
        require_extra("ray", "executor.kind: ray")
        import ray

        # Even without `log_to_driver`, Ray reports a dead worker on standard output, among results.
        self._while_open.enter_context(patch("ray._private.worker._worker_logs_enabled", False))
        # Ray reads LOOPBACK_ONLY as it is imported, which vLLM may have done already.
        on_loopback = patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        # Without an address, Ray would join any cluster that it finds.
        try:
            with without_api_server(), nullcontext() if address else on_loopback:
                ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:  # A node that is slow to start raises nothing narrower.
            self._while_open.close()
            raise SettingsError(
                f"Ray cannot be reached at {address or 'this machine'}: {error} Check "
                "executor.address in params.yaml."
            ) from error
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._gpus = self._settings.gpus_for(self._wanted, any("GPU" in node for node in nodes))
        # A cluster that scales itself may have no such node yet, so `workers` goes unchecked.
        if room := self._settings.workers or sum(map(self._cells_on, nodes)):
            return room
        self.close()
        raise SettingsError(
            f"No Ray node has {self.threads} CPUs and {self._gpus:g} GPUs: lower "
            "executor.cpus_per_cell or executor.gpus_per_cell in params.yaml."
        )

    def _cells_on(self, node: dict[str, float]) -> int:
        needs = {"CPU": self.threads, "GPU": self._gpus}
        return int(min(node.get(kind, 0) / amount for kind, amount in needs.items() if amount))

    def start_worker(self) -> Actor:
        return Actor(self.threads, self._gpus, hide_gpus=bool(self._wanted) and not self._gpus)

    def close(self) -> None:
        import ray

        ray.shutdown()
        self._while_open.close()
