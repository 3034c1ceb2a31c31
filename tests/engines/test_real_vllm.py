"""The real vLLM, on a GPU or a CPU."""

import json
from importlib.util import find_spec

import pytest

from engines.asking import SCHEMA, answers, numbered, request
from engines.servers import SMALL_MODEL

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("vllm"), reason="needs vLLM")]

SETTINGS = {
    "engine": "vllm",
    "model": SMALL_MODEL,
    "dtype": "float32",
    "context_length": 256,
    "batch_size": 8,
    "gpu_memory_share": 0.3,
}


def test_plain_long_and_schema_bound_requests_and_an_abandoned_call(engine_with):
    engine = engine_with(**SETTINGS)
    mixed = [
        request("What is the capital of France?", temperature=0, max_tokens=30),
        request(reply_start="Title:", max_tokens=4),
        request("valve " * 300),
        request(schema=SCHEMA, reply_start="{", max_tokens=60),
    ]
    next(engine.complete([request(max_tokens=1), *numbered(3, max_tokens=50)]))
    ended, begun, too_long, held = answers(engine, mixed)
    assert (ended.text, ended.finish) == ("The capital of France is Paris.", "stop")
    assert begun.text.startswith("Title:")
    assert (begun.finish, begun.completion_tokens) == ("length", 4)
    assert too_long.finish == "prompt_too_long"
    assert json.loads(held.text)["field"] in ("dentistry", "surgery")
