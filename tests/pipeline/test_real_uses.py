"""A real, weak LLM labels, describes and is asked."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from engines.servers import SMALL_MODEL, llama_server
from projects import init, patsynth, read_json, run_stages, set_params, write_patents

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_memo")]

PATENTS = 8


@pytest.fixture(params=["local", "llama-server"])
def llm_options(request, tmp_path, pytestconfig):
    if request.param == "local":
        yield ["--model", SMALL_MODEL]
        return
    if shutil.which("llama-server") is None:
        pytest.skip("llama-server is not on PATH: see .ci/install-llama-server")
    export = pytestconfig.rootpath / "benchmarks" / "gguf_export.py"
    subprocess.run([sys.executable, export, SMALL_MODEL, tmp_path / "model.gguf"], check=True)
    with llama_server(
        tmp_path / "model.gguf", "--ctx-size", "4096", "--parallel", "1", "--threads", "1"
    ) as url:
        yield ["--url", url, "--model", "smollm2"]


def test_each_use_runs_and_a_weak_labeller_is_found_out(tmp_path, real, llm_options):
    pool = write_patents(
        tmp_path / "pool.csv", [replace(x, labels=()) for x in real.spare[:PATENTS]]
    )
    options = ("--use", "label,describe,ask", *llm_options)
    project = init(tmp_path / "project", *options, unlabelled=pool, **real.files)
    changes = {"llm.ask_patents": PATENTS, "llm.examples": 3, "llm.example_words": 40}
    set_params(project, changes | {"generators.server.max_tokens": 48, "grid.seeds": [0]})
    uses = run_stages(project)["uses"]

    assert {"label", "describe", "ask"} <= set(uses)
    assert all(each["tokens"] for each in uses.values())
    assert uses["label"]["verdict"] != "helped"
    answers = [each["answer"] for each in read_json(project / "data/llm/model_labelled.json")]
    assert len(answers) == PATENTS
    assert {label for each in answers for label in each["labels"]} <= set(real.taxonomy.ids)

    tested = write_patents(tmp_path / "new.csv", real.spare[-4:])
    rows = map(json.loads, patsynth(project, "predict", tested, "--ask", 0.5).stdout.splitlines())
    assert sum(bool(row["decided_by"] == "llm" or row["ask_failed"]) for row in rows) == 2
