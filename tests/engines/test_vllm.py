"""A stand-in for vLLM gives faults, and records the calls to compare with the locked version."""

import ast
import os
import subprocess
import sys
import tomllib
import zipfile
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import transformers

from engines.asking import SCHEMA, answers, numbered, request
from engines.servers import SMALL_MODEL
from patsynth_core.errors import GenerationError
from patsynth_gen.engines import lifeline

SETTINGS = {"engine": "vllm", "model": SMALL_MODEL, "context_length": 200, "batch_size": 8}
MIXED = [
    request(reply_start="Title:", max_tokens=4),
    request("valve " * 300),
    request(schema=SCHEMA, reply_start="{", max_tokens=60),
]
# Where the locked version defines what the engine calls.
DEFINITIONS = {
    "LLM": ("entrypoints/llm.py", "LLM"),
    "LLM().get_tokenizer": ("entrypoints/llm.py", "LLM.get_tokenizer"),
    "LLM().llm_engine.add_request": ("v1/engine/llm_engine.py", "LLMEngine.add_request"),
    "LLM().llm_engine.step": ("v1/engine/llm_engine.py", "LLMEngine.step"),
    "LLM().llm_engine.abort_request": ("v1/engine/llm_engine.py", "LLMEngine.abort_request"),
    "LLM().llm_engine.engine_core.shutdown": (
        "v1/engine/core_client.py",
        "EngineCoreClient.shutdown",
    ),
    "inputs.tokens_input": ("inputs/engine.py", "tokens_input"),
    "sampling_params.SamplingParams": ("sampling_params.py", "SamplingParams"),
    "sampling_params.StructuredOutputsParams": ("sampling_params.py", "StructuredOutputsParams"),
}
# All that the stand-in's outputs have, so the engine can read nothing else.
REQUEST_OUTPUT = ("request_id", "finished", "outputs")
COMPLETION_OUTPUT = ("token_ids", "finish_reason")


@pytest.fixture
def vllm(monkeypatch):
    """Finishes one request a step, the newest first, with the next of `vllm.endings`."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    fake, queue = MagicMock(), []

    def step():
        ending = fake.endings.pop(0) if fake.endings else "stop"
        reply = dict(zip(COMPLETION_OUTPUT, (tokenizer.encode(" A stent"), ending), strict=True))
        output = (queue.pop(), True, [SimpleNamespace(**reply)])
        return [SimpleNamespace(**dict(zip(REQUEST_OUTPUT, output, strict=True)))]

    fake.endings = []
    fake.exceptions.VLLMError = type("VLLMError", (Exception,), {})
    llm = fake.LLM.return_value
    llm.get_tokenizer.return_value = tokenizer
    llm.model_config.max_model_len = SETTINGS["context_length"]
    llm.llm_engine.add_request.side_effect = lambda request_id, **_: queue.append(request_id)
    llm.llm_engine.step.side_effect = step
    for module in ("vllm", "vllm.exceptions", "vllm.inputs", "vllm.sampling_params"):
        monkeypatch.setitem(sys.modules, module, fake)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    return fake


def test_replies_reach_their_requests(engine_with, vllm):
    begun, too_long, held = answers(engine_with(**SETTINGS), MIXED)
    assert (begun.text, held.text) == ("Title: A stent", " A stent")
    assert too_long.finish == "prompt_too_long"
    vllm.sampling_params.StructuredOutputsParams.assert_called_once_with(json=SCHEMA)
    assert os.environ["VLLM_NO_USAGE_STATS"] == "1"


def test_a_reply_that_vllm_broke_off_is_not_remembered(engine_with, vllm):
    vllm.endings += ["error", "length"]
    engine = engine_with(**SETTINGS)
    assert [c.finish for c in answers(engine, numbered(2))] == ["length", "refused"]
    assert [engine.is_remembered(r) for r in numbered(2)] == [True, False]


def test_a_failure_inside_vllm_is_one_message(engine_with, vllm):
    vllm.LLM.return_value.llm_engine.step.side_effect = vllm.exceptions.VLLMError("Engine died")
    with pytest.raises(GenerationError, match="Engine died"):
        answers(engine_with(**SETTINGS), numbered(2))


def test_a_missing_extra_is_named(engine_with, vllm, monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(GenerationError, match="`vllm` extra"):
        answers(engine_with(**SETTINGS), [request()])


@pytest.mark.parametrize(
    ("ending", "status"), [("os.kill(os.getpid(), 9)", -9), ("line.release()", 0)]
)
def test_a_killed_run_takes_the_engines_process_along(ending, status):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as engine:
        run = f"import os, runpy; line = runpy.run_path({lifeline.__file__!r})['Lifeline']"
        # The watcher inherits this pipe, so the call returns once that has ended too.
        program = [sys.executable, "-c", f"{run}([{engine.pid}]); {ending}"]
        subprocess.run(program, stdout=subprocess.PIPE, check=False)
    assert engine.returncode == status


@pytest.fixture
def source(tmp_path, pytestconfig):
    """Finds a definition in the wheel of the locked version, which is read and never imported."""
    lock = tomllib.loads((pytestconfig.rootpath / "uv.lock").read_text())
    (locked,) = [package for package in lock["package"] if package["name"] == "vllm"]
    platform = locked["wheels"][-1]["url"].removesuffix(".whl").rpartition("-")[2]
    download = f"-m pip download --quiet --no-deps --platform {platform} vllm=={locked['version']}"
    subprocess.run([sys.executable, *download.split(), "--dest", tmp_path], check=True)
    (path,) = tmp_path.glob("vllm-*.whl")

    def find(file, name=""):
        node = ast.parse(wheel.read(f"vllm/{file}"))
        for part in filter(None, name.split(".")):
            node = [child for child in node.body if getattr(child, "name", None) == part][-1]
        return node

    with zipfile.ZipFile(path) as wheel:
        yield find
    path.unlink()


def parameters(node):
    """Of a function, or of a class: its constructor's, or else its fields."""
    if isinstance(node, ast.FunctionDef):
        return {argument.arg for argument in node.args.args + node.args.kwonlyargs}
    for child in node.body:
        if getattr(child, "name", None) == "__init__":
            return parameters(child)
    return {child.target.id for child in node.body if isinstance(child, ast.AnnAssign)}


@pytest.mark.slow
def test_every_call_fits_the_locked_version(engine_with, source, vllm):
    engine = engine_with(**SETTINGS)
    answers(engine, MIXED)
    next(engine.complete(numbered(3)))
    engine.close()

    calls = [call for call in vllm.mock_calls if "__" not in call[0]]
    assert {name for name, _, _ in calls} == DEFINITIONS.keys()
    engine_arguments = parameters(source("engine/arg_utils.py", "EngineArgs"))
    for name, _, keywords in calls:
        # LLM passes the keywords that it does not know on to EngineArgs.
        passed_on = engine_arguments if name == "LLM" else set()
        assert keywords.keys() <= parameters(source(*DEFINITIONS[name])) | passed_on, name

    structured = vllm.LLM.call_args.kwargs["structured_outputs_config"].keys()
    for used, file, name in [
        (structured, "config/structured_outputs.py", "StructuredOutputsConfig"),
        (["max_model_len"], "config/model.py", "ModelConfig"),
        (REQUEST_OUTPUT, "outputs.py", "RequestOutput"),
        (COMPLETION_OUTPUT, "outputs.py", "CompletionOutput"),
    ]:
        assert set(used) <= parameters(source(file, name)), name
    for text, file, name in [
        ("self.llm_engine =", "entrypoints/llm.py", "LLM"),
        ("self.model_config =", "entrypoints/llm.py", "LLM"),
        ("self.engine_core =", "v1/engine/llm_engine.py", "LLMEngine"),
        ("FINAL_ONLY", "sampling_params.py", "RequestOutputKind"),
        ("tokens_input", "inputs/__init__.py", ""),
        ("class VLLMError", "exceptions.py", ""),
        ("VLLM_NO_USAGE_STATS", "envs.py", ""),
        ("VLLM_LOGGING_STREAM", "envs.py", ""),
    ]:
        assert text in ast.unparse(source(file, name))
