"""The first stage names all that a run would lack."""

import pytest
import torch

from patsynth.project.params import load_params
from patsynth_core import extras
from patsynth_core.files import write_text
from projects import patsynth, set_params

SMALL_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_everything_missing_is_named_at_once(toy_project, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.setattr(extras, "find_spec", lambda name: name not in ("vllm", "bitsandbytes"))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    project = toy_project("--preset", "gpu", "--model", SMALL_LLM)
    changes = {
        "grid.generators": ["qwen3_4b", "server"],
        "grid.classifiers": ["llama3_2_1b"],
        "generators.server.api_key_env": "NOT_SET_HERE",
        "classifiers.llama3_2_1b.model": "no/such/folder",
        "classifiers.llama3_2_1b.controls": ["eda"],
        "augmenters.eda.wordnet": str(tmp_path),
    }
    set_params(project, changes)
    refused = patsynth(project, "stage", "code", check=False)
    assert refused.exit_code == 1
    for remedy in ("`vllm` extra", "NOT_SET_HERE", "no/such/folder", "patsynth[nf4]", "wordnet"):
        assert remedy in refused.output


def test_a_corpus_written_on_another_machine_needs_no_engine(toy_project, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: name not in ("vllm", "bitsandbytes"))
    project = toy_project("--preset", "gpu", "--model", SMALL_LLM)
    write_text(project / "data/corpora/qwen3_4b.jsonl", "")
    assert "Warning: generators.qwen3_4b: vLLM" in patsynth(project, "stage", "code").output


@pytest.fixture
def light(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)


def test_a_light_install_names_the_extra_for_each_part_of_a_run(
    toy_project, light, tmp_path, monkeypatch
):
    # Other tests leave replies in the shared memo, and a missing engine is then only a warning.
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    project = toy_project()
    changes = {
        "grid.generators": ["smollm2_360m"],
        "grid.classifiers": ["kernel_ridge", "minilm"],
        "grid.tuned_embedders": ["minilm"],
        "classifiers.kernel_ridge.embedder": str(project),
        "generators.smollm2_360m.model": str(project),
    }
    set_params(project, changes)
    lines = patsynth(project, "stage", "code", check=False).stderr.splitlines()
    assert {line.split(":")[0].strip() for line in lines if "patsynth[local]" in line} == {
        "generators.smollm2_360m",
        "classifiers.kernel_ridge",
        "classifiers.minilm",
        "embedders.minilm",
    }
    assert "patsynth[local]" in patsynth(project, "review", check=False).stderr


def test_a_light_install_makes_the_demo_from_recorded_answers_alone(tmp_path, light):
    patsynth(tmp_path, "init", "demo")
    assert load_params(tmp_path / "demo/params.yaml").grid.generators == ["recorded"]
    asked = patsynth(tmp_path, "init", "asked", "--preset", "laptop")
    assert "Warning: Without a server" in asked.stdout
