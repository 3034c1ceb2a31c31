import subprocess
import sys
import threading
from collections import Counter

import pytest

from engines.asking import SCHEMA, answers, numbered, request, texts
from engines.servers import ScriptedServer, echo, prompt_of, reply
from patsynth_core.engine import Completion
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_gen.engines.store import KIND, CompletionStore

RUN = """
import sys
from pathlib import Path
from patsynth_core.engine import Request
from patsynth_core.memo import Memo
from patsynth_core.engine_settings import EngineSettings
from patsynth_gen.engines import open_engine

engine = open_engine(EngineSettings.model_validate_json(sys.argv[2]), Memo(Path(sys.argv[1])))
prompts = [f"p{number}" for number in range(int(sys.argv[3]))]
list(engine.complete([Request(prompt=p, max_tokens=8, temperature=0.8, seed=1) for p in prompts]))
print(*sys.modules)
"""


def command(folder, settings, count):
    memo = folder / "memo.sqlite"
    return [sys.executable, "-c", RUN, memo, settings.model_dump_json(), str(count)]


def test_a_larger_target_asks_only_for_what_is_new(client, server):
    answers(client(), numbered(10))
    engine = client()
    assert [engine.is_remembered(r) for r in numbered(20)] == [True] * 10 + [False] * 10

    positions = [position for position, _ in engine.complete(numbered(20)[::-1])]

    assert positions[:10] == list(range(10, 20))
    assert Counter(server.prompts) == {f"p{number}": 1 for number in range(20)}
    assert (engine.usage.requests, engine.usage.prompt_tokens) == (10, 100)
    assert (engine.usage.remembered_requests, engine.usage.remembered_completion_tokens) == (10, 50)


def test_identical_requests_are_sent_once(client, server):
    assert texts(client(), [request("a"), request("b"), request("a")]) == [
        "re: a",
        "re: b",
        "re: a",
    ]
    assert sorted(server.prompts) == ["a", "b"]


def test_every_part_of_a_request_is_in_the_key(client):
    engine = client()
    answers(engine, [request(schema=SCHEMA)])
    reordered = SCHEMA | {"properties": dict(reversed(SCHEMA["properties"].items()))}
    changes = {
        "prompt": "Other.",
        "system": "Be brief.",
        "reply_start": "Title:",
        "schema": reordered,
        "max_tokens": 9,
        "temperature": 0.7,
        "top_p": 0.9,
        "top_k": 5,
        "seed": 2,
    }
    assert changes.keys() == set(request().__slots__) - {"check"}
    for name, value in changes.items():
        assert not engine.is_remembered(request(**{"schema": SCHEMA, name: value})), name


@pytest.mark.parametrize(
    ("change", "same_text"),
    [
        ({"model": "other"}, False),
        ({"engine": "transformers"}, False),
        ({"quantization": "awq"}, False),
        ({"dtype": "float16"}, False),
        ({"revision": "v2"}, False),
        ({"batch_size": 3, "tensor_parallel": 2, "context_length": 99}, True),
        ({"max_total_tokens": 5, "prompt_price_per_million": 1}, True),
    ],
)
def test_only_settings_that_change_the_text_are_in_the_key(memo, change, same_text):
    def key(**settings):
        settings = EngineSettings(**{"engine": "vllm", "model": "writer"} | settings)
        return CompletionStore(settings, memo).key(request())

    assert (key(**change) == key()) is same_text


def test_a_server_that_moved_is_not_asked_again(client):
    answers(client(), numbered(2))
    with ScriptedServer() as moved:
        assert texts(client(url=moved.url, concurrency=1), numbered(2)) == ["re: p0", "re: p1"]
    assert not moved.bodies


@pytest.mark.parametrize("damage", [b'{"format": 1, "comp', b"\xff", b"[]"])
def test_a_torn_record_alone_is_redone(client, server, memo, damage):
    answers(client(), numbered(3))
    store = CompletionStore(EngineSettings(engine="server", model="writer", url=server.url), memo)
    memo.put(KIND, [(store.key(request("p1")), damage)])

    assert texts(client(), numbered(3)) == ["re: p0", "re: p1", "re: p2"]
    assert server.prompts[3:] == ["p1"]


def test_a_remembered_run_imports_no_model_library(memo, tmp_path):
    settings = EngineSettings(model="never-loaded")
    store = CompletionStore(settings, memo)
    store.put({store.key(request("p0")): Completion(text="kept", finish="stop")})

    loaded = subprocess.check_output(command(tmp_path, settings, 1), text=True).split()

    assert not {"torch", "transformers", "openai", "vllm", "llguidance"} & set(loaded)


def test_after_kill_only_requests_in_flight_are_sent_again(client, server, tmp_path):
    stuck, released = threading.Semaphore(0), threading.Event()

    def hang_from_the_tenth(body):
        if int(prompt_of(body)[1:]) >= 10:
            stuck.release()
            released.wait(60)
        return echo(body)

    server.script = hang_from_the_tenth
    settings = EngineSettings(engine="server", model="writer", url=server.url, concurrency=4)
    with subprocess.Popen(command(tmp_path, settings, 30)) as process:
        all_stuck = all(stuck.acquire(timeout=60) for _ in range(4))
        process.kill()
    released.set()
    assert all_stuck

    answers(client(), numbered(30))

    twice = {prompt for prompt, times in Counter(server.prompts).items() if times > 1}
    assert twice == {"p10", "p11", "p12", "p13"}


def test_stopping_early_keeps_every_reply_that_was_asked_for(client, server):
    engine = client(concurrency=4)
    completions = engine.complete(numbered(40))
    next(completions)
    engine.close()

    assert len(server.prompts) < 40
    assert {r.prompt for r in numbered(40) if engine.is_remembered(r)} == set(server.prompts)


@pytest.mark.parametrize(
    ("name", "cap"),
    [("max_total_tokens", 1000), ("max_cost", 1000 * 2 / 1e6)],
)
def test_a_cap_is_not_passed_and_keeps_finished_work(client, server, name, cap):
    server.script = lambda _: reply("text", usage=(40, 60))
    prices = {"prompt_price_per_million": 2, "completion_price_per_million": 2}
    requests = numbered(30, max_tokens=60)
    engine = client(**{name: cap}, **prices)

    # Each request uses 100 tokens and sets 101 aside, so a tenth could pass the cap.
    expected = (
        f"spent 900 tokens at a cost of 0.0018 on 9 requests, and 21 are left.*raise `{name}`"
    )
    with pytest.raises(GenerationError, match=expected):
        answers(engine, requests)

    assert engine.usage.cost == pytest.approx(900 * 2 / 1e6)
    answers(client(**{name: cap * 3}, **prices), requests)
    assert len(server.bodies) == 30


def test_a_cap_holds_when_the_server_reports_no_usage(client, server):
    server.script = lambda _: reply("some words", usage=None)
    with pytest.raises(GenerationError, match="max_total_tokens"):
        answers(client(max_total_tokens=200), numbered(30))
    assert 0 < len(server.bodies) < 30
