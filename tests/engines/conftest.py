from contextlib import ExitStack, closing

import pytest

from engines.servers import ScriptedServer
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines import open_engine


@pytest.fixture
def memo(tmp_path):
    with closing(Memo(tmp_path / "memo.sqlite")) as memo:
        yield memo


@pytest.fixture
def engine_with(memo):
    """Opens engines that share one memo, like successive runs in one project."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            closing(open_engine(EngineSettings(**settings), memo))
        )


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("patsynth_gen.engines.server.client.FIRST_PAUSE_SECONDS", 0.01)
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def client(engine_with, server):
    defaults = {"engine": "server", "model": "writer", "url": server.url}
    return lambda **settings: engine_with(**defaults | settings)
