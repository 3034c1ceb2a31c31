"""What an engine implements, and the table of engines."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import SettingsError
from patsynth_core.extras import require_extra

BACKENDS = {
    "transformers": "patsynth_gen.engines.local.backend:LocalBackend",
    "server": "patsynth_gen.engines.server.backend:ServerBackend",
    "vllm": "patsynth_gen.engines.vllm_offline:VllmBackend",
}

Steps = Generator[None, None, None]


class Admit(Protocol):
    def __call__(self, position: int, prompt_tokens: int, thinking_tokens: int = 0, /) -> bool: ...


@dataclass(frozen=True, slots=True)
class Job:
    """Distinct requests that the memo lacks.

    A backend asks `admit(position, prompt_tokens)` before it starts one. A refusal means that a
    cap is near: ask again once something has finished, or return if nothing is running.
    `finish` stores completions by position. `fail` passes them on without storing them, for
    failures that may not happen next time. `charge` counts a try that will be made again.
    `has_worked` says that the model has answered requests like these before.
    """

    requests: Sequence[Request]
    admit: Admit
    finish: Callable[[Mapping[int, Completion]], None]
    fail: Callable[[Mapping[int, Completion]], None]
    charge: Callable[[int, Completion], None] = lambda position, completion: None
    has_worked: bool = False


class Backend(Protocol):
    def run(self, job: Job) -> Steps:
        """Work through the job, pausing now and then so that the caller can take the results."""
        ...

    def close(self) -> None: ...


def check_engine(settings: EngineSettings) -> None:
    if settings.engine not in BACKENDS:
        raise SettingsError(
            f"There is no engine {settings.engine!r}. In params.yaml, set `engine` to one of: "
            f"{', '.join(BACKENDS)}."
        )


def require_engine(settings: EngineSettings) -> None:
    """Raise an error if the model is to run in this process, and PyTorch is not installed."""
    if settings.engine == "transformers":
        require_extra("local", f"Without a server (--url), the LLM {settings.model}")


def start_backend(settings: EngineSettings) -> Backend:
    check_engine(settings)
    require_engine(settings)
    module, _, name = BACKENDS[settings.engine].partition(":")
    backend: Backend = getattr(import_module(module), name)(settings)
    return backend
