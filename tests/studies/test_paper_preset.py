import re

import pytest

import toy
from engines.servers import ScriptedServer
from patsynth import read_documents
from patsynth.project.params import editing
from patsynth_core.files import write_json_lines
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_experiment.study_settings import StudySettings
from projects import command, patsynth, read_json, run_stages
from releases.publishing import copycat

SMALL_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_whole_preset_is_valid_counts_its_cells_and_has_at_most_80_stages(tmp_path):
    printed = patsynth(tmp_path, "init", "paper", "--preset", "paper").output
    # Per classifier, ratio and seed: real only, then for each of 7 generators two strategies and
    # both together, each with its duplicate control.
    grid = 3 * 4 * 3 * (1 + 7 * 3 * 2)
    assert re.search(rf"Cells to train: up to [\d,]+ \({grid:,} in the grid", printed)
    stages = command(tmp_path / "paper", "dvc", "stage", "list", "--name-only").stdout.split()
    assert "train@llama3_2_1b-mistral_7b" in stages
    assert {f"study@{name}" for name in StudySettings.model_fields} < set(stages)
    assert len(stages) <= 80


def shrink(params, url):
    """The preset's own studies and entries, with fewer of everything.

    Small models classify, embed and judge. A script writes, since they cannot imitate toy patents.
    """
    generators = ["qwen3_4b", "phi4_mini"]
    params["grid"].update(
        generators=generators,
        classifiers=["bert_for_patents", "kernel_ridge"],
        ratios=[1, 5],
        seeds=[0],
    )
    for seed, name in enumerate(generators):
        own = {key: params["generators"][name][key] for key in ("model", "strategies", "best_of")}
        sizes = {"per_label": 8, "sources": 4, "seed": seed}
        params["generators"][name] = own | sizes | {"engine": "server", "url": url}
    params["generators"]["small"] = {"model": SMALL_LLM, "example_words": 8}
    params["classifiers"]["bert_for_patents"].update(
        model=DEFAULT_EMBEDDER, max_tokens=16, epochs=1, head="fitted"
    )
    for name, settings in params["study_settings"].items():
        if name in ("mixing", "scaling"):
            settings["shares"] = [0.5]
        if "classifiers" in settings:
            settings["classifiers"] = [
                "bert_for_patents" if name == "curriculum" else "kernel_ridge"
            ]
        if "ratios" in settings:
            settings["ratios"] = [1]
    params["study_settings"]["fidelity"]["embedders"] = None
    params["study_settings"]["judge"].update(judges=["small"], samples=1)
    params["embedders"]["patentsberta"]["model"] = DEFAULT_EMBEDDER
    params["embedders"]["qwen3_embedding"].update(model=DEFAULT_EMBEDDER, pairs=8, max_tokens=8)
    params["study_settings"]["embedding_tuning"].update(queries=6, patents=9)


@pytest.mark.slow
def test_a_miniature_of_the_preset_runs_every_study(toy_project):
    project = toy_project("--preset", "paper", documents=toy.patents(24))
    with ScriptedServer(copycat) as server:
        with editing(project / "params.yaml") as params:
            shrink(params, server.url)
        assert run_stages(project)["verdict"] in ("helped", "hurt", "inconclusive")
    for name in StudySettings.model_fields:
        assert read_json(project / f"results/studies/{name}/findings.json")["tables"], name
    checks = (project / "results/studies/leakage.csv").read_text()
    assert "prompts without label names" in checks
    assert len((project / "results/analysis/best.csv").read_text().splitlines()) == 1 + 2 * 2


def test_files_in_the_form_of_wos_ct_are_read(tmp_path):
    rows = [
        {"token": patent.text, "label": [number % 2, 2 + number % 4]}
        for number, patent in enumerate(toy.patents(12))
    ]
    write_json_lines(tmp_path / "CT_train.json", rows)
    documents = read_documents(tmp_path / "CT_train.json", columns={"abstract": "token"})
    assert [set(each.labels) for each in documents] == [set(map(str, row["label"])) for row in rows]
