"""Running the cells of a stage, each at most once: here, in processes or on Ray."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any, Protocol

from numpy.typing import NDArray

from patsynth_core.errors import TrainingError
from patsynth_core.executor.pool import Pool
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Failure, Work
from patsynth_core.memo import Memo
from patsynth_core.progress import progress

Arrays = Mapping[str, NDArray[Any]]


class Executor(Protocol):
    def run(self, works: Iterable[Work]) -> Generator[tuple[Work, Any], None, None]:
        """Yield each work with its result or its `Failure`, as soon as it is finished."""
        ...

    def close(self) -> None: ...


class Serial:
    def run(self, works: Iterable[Work]) -> Generator[tuple[Work, Any], None, None]:
        for work in works:
            yield work, Failure.or_result(work.function, work.argument)

    def close(self) -> None:
        pass


def open_executor(settings: ExecutorSettings, gpus: int = 0) -> Executor:
    """`gpus` is how many a work uses where there are any. No worker starts until there is work."""
    if settings.kind == "processes":
        from patsynth_core.executor.processes import Processes

        return Pool(Processes(settings, gpus))
    if settings.kind == "ray":
        from patsynth_core.executor.ray_cluster import RayCluster

        return Pool(RayCluster(settings, gpus))
    return Serial()


def map_cells(
    cells: Iterable[tuple[str, Work]],
    *,
    total: int,
    executor: ExecutorSettings,
    memo: Memo,
    title: str,
    gpus: int = 0,
    before_storing: Callable[[str, Arrays], Arrays] = lambda key, arrays: arrays,
) -> None:
    """Put each cell's arrays in the memo under its key, which must cover all that they depend on.

    After a failure no cell starts, and those that are running finish and are kept.
    """
    key_of: dict[Work, str] = {}
    seen: set[str] = set()
    failures: list[str] = []

    with progress(title, total) as advance, closing(open_executor(executor, gpus)) as running:

        def missing() -> Iterator[Work]:
            for key, work in cells:
                if failures:
                    return
                if key in seen or memo.get("cell", key):
                    advance(1)
                else:
                    key_of[work] = key
                    yield work
                seen.add(key)

        for work, result in running.run(missing()):
            if isinstance(result, Failure):
                failures.append(f"The cell `{work.name}` failed. {result.reason}")
            else:
                key = key_of.pop(work)
                memo.put_arrays("cell", key, before_storing(key, result))
                advance(1)
    if failures:
        raise TrainingError("\n".join([*failures, "Finished cells are kept for the next run."]))


def finished_cell(key: str, memo: Memo) -> Arrays:
    if (arrays := memo.get_arrays("cell", key)) is None:
        raise TrainingError("A finished cell was removed from the memo during the run: run again.")
    return arrays
