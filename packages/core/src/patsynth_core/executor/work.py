"""A piece of work, and how it is done in a worker that shares nothing with us."""

import pickle
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from threadpoolctl import threadpool_limits

from patsynth_core.code import code_digest
from patsynth_core.errors import PatsynthError

CODE_THAT_WORKERS_RUN = ("patsynth_core", "patsynth_gen", "patsynth_train", "patsynth_experiment")


@dataclass(frozen=True, eq=False)
class Work:
    """Consecutive works may share a `function`. A worker then keeps it, with what it has cached."""

    name: str
    function: Callable[[Any], Any]
    argument: Any


@dataclass(frozen=True)
class Failure:
    reason: str

    @classmethod
    def or_result(cls, function: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return function(argument)
        except PatsynthError as error:
            return cls(str(error))
        except Exception:
            return cls(traceback.format_exc())


def installed_code() -> list[str]:
    return [code_digest(package) for package in CODE_THAT_WORKERS_RUN]


@lru_cache(maxsize=1)
def _unpacked(function: bytes) -> Any:
    return pickle.loads(function)


def perform(function: bytes, argument: Any, threads: int) -> Any:
    unpacked = _unpacked(function)
    with threadpool_limits(threads):
        return Failure.or_result(unpacked, argument)
