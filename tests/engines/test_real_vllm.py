"""The real vLLM, on a GPU or a CPU."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing, suppress
from importlib.util import find_spec

import psutil
import pytest

import toy
from engines.asking import SCHEMA, answers, numbered, request, texts
from engines.servers import SMALL_MODEL, vllm_serve
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines import open_engine
from projects import patsynth, read_json, run_stages, set_params

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("vllm"), reason="needs vLLM")]

SETTINGS = {
    "engine": "vllm",
    "model": SMALL_MODEL,
    "dtype": "float32",
    "context_length": 256,
    "batch_size": 8,
    "gpu_memory_share": 0.3,
}
QUESTION = request("What is the capital of France?", temperature=0, max_tokens=30)
PARIS = "The capital of France is Paris."


def test_plain_long_and_schema_bound_requests_and_an_abandoned_call(engine_with):
    engine = engine_with(**SETTINGS)
    mixed = [
        QUESTION,
        request(reply_start="Title:", max_tokens=4),
        request("valve " * 300),
        request(schema=SCHEMA, reply_start="{", max_tokens=60),
    ]
    next(engine.complete([request(max_tokens=1), *numbered(3, max_tokens=50)]))
    ended, begun, too_long, held = answers(engine, mixed)
    assert (ended.text, ended.finish) == (PARIS, "stop")
    assert begun.text.startswith("Title:")
    assert (begun.finish, begun.completion_tokens) == ("length", 4)
    assert too_long.finish == "prompt_too_long"
    assert json.loads(held.text)["field"] in ("dentistry", "surgery")


def killed_after_a_reply(project, memo, *arguments):
    """Returns the processes that outlive a stage which is killed outright."""
    program = [sys.executable, "-c", "from patsynth.cli import main; main()", "stage", *arguments]
    with subprocess.Popen(program, cwd=project) as stage:
        while "completion" not in memo.sizes():
            assert stage.poll() is None
            time.sleep(0.3)
        children = psutil.Process(stage.pid).children(recursive=True)
        stage.kill()
    _, alive = psutil.wait_procs(children, timeout=60)
    orphans = []
    for each in alive:
        with suppress(psutil.NoSuchProcess):
            orphans += [each.name()] * (each.status() != psutil.STATUS_ZOMBIE)
            each.kill()
    return orphans


def test_the_gpu_preset_with_every_use_two_generators_and_a_kill(toy_project, toy_memo):
    sets = {"validation": toy.patents(6, 1, "v"), "test": toy.patents(6, 2, "t")}
    uses = ("--use", "write,label,describe,ask", "--label-budget", 3)
    project = toy_project("--preset", "gpu", *uses, unlabelled=toy.patents(6, 3, "u"), **sets)
    small = SETTINGS | {"context_length": 1024, "per_label": 2, "top_up": 0, "best_of": 1}
    small |= {"max_tokens": 160, "examples": 1, "example_words": 12, "sources": 1, "claims": False}
    changes = {"filters.min_abstract_words": 3, "llm.examples": 2, "llm.example_words": 12}
    changes["grid.generators"] = generators = ["qwen3_4b", "phi4_mini"]
    for seed, name in enumerate(generators):
        changes |= {f"generators.{name}.{key}": each for key, each in small.items()}
        changes[f"generators.{name}.seed"] = seed
    set_params(project, changes)
    for stage in ("code", "read", "split"):
        patsynth(project, "stage", stage)

    with closing(Memo(toy_memo / ".memo" / "memo.sqlite")) as memo:
        orphans = killed_after_a_reply(project, memo, "generate", "qwen3_4b")
        kept = memo.sizes()["completion"][0]
    said = patsynth(project, "stage", "generate", "qwen3_4b").output
    new, remembered = re.search(r"(\d+) new replies.* (\d+) from the memo", said).groups()
    # Two samples for each of three labels, and three paraphrases.
    assert (int(new), int(remembered)) == (9 - kept, kept)

    metrics = run_stages(project)
    assert {"label", "describe", "ask"} <= metrics["uses"].keys()
    assert read_json(project / "results/filters/phi4_mini.json")
    assert orphans == []


def test_shards_on_ray(memo):
    pytest.importorskip("ray")
    executor = ExecutorSettings(kind="ray", workers=1, requests_per_shard=2)
    with closing(open_engine(EngineSettings(**SETTINGS), memo, executor)) as engine:
        assert texts(engine, [*numbered(3), QUESTION])[-1] == PARIS


def test_vllm_serve_behind_the_server_engine(engine_with):
    with vllm_serve(SMALL_MODEL, "--max-model-len", "256", "--max-num-seqs", "8") as url:
        engine = engine_with(engine="server", model=SMALL_MODEL, url=url, api_key_env=None)
        mixed = [
            QUESTION,
            request("valve " * 300),
            request(schema=SCHEMA, max_tokens=80, temperature=0),
        ]
        ended, too_long, held = answers(engine, mixed)
    assert (ended.text, ended.finish, ended.completion_tokens) == (PARIS, "stop", 8)
    assert too_long.finish == "prompt_too_long"
    assert json.loads(held.text)["field"] in ("dentistry", "surgery")
