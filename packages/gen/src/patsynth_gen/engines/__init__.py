"""Language models behind one protocol, with every completion kept in the memo."""

from functools import partial

from patsynth_core.engine_settings import EngineSettings
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines.budget import Usage
from patsynth_gen.engines.memoised import MemoisedEngine
from patsynth_gen.engines.sharded import ShardedBackend

__all__ = ["MemoisedEngine", "Usage", "open_engine"]


def open_engine(
    settings: EngineSettings, memo: Memo, executor: ExecutorSettings | None = None
) -> MemoisedEngine:
    """Nothing is loaded or contacted until a request is missing from the memo.

    Only Ray takes shards: on one machine, a single copy of a model already uses all of it.
    """
    if executor and executor.kind == "ray" and settings.engine != "server":
        return MemoisedEngine(settings, memo, partial(ShardedBackend, executor=executor))
    return MemoisedEngine(settings, memo)
