import csv
import json
import re

import pytest
from transformers import BertConfig

import toy
from engines.servers import ScriptedServer
from patsynth import read_documents
from patsynth.project.params import editing, load_params
from patsynth_core.files import write_json_lines
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_experiment.studies import load_study
from patsynth_experiment.study_settings import StudySettings
from patsynth_train.losses import LOSSES
from projects import command, patsynth, read_json, run_stages
from releases.publishing import copycat
from train.tiny_encoder import untrained


def test_the_whole_preset_is_valid_counts_its_cells_and_has_at_most_50_stages(tmp_path):
    printed = patsynth(tmp_path, "init", "paper", "--preset", "paper").output
    # Per classifier, ratio and seed: real only, then for each of 7 generators two strategies and
    # both together, each with its duplicate control. The encoders add EDA and back-translation.
    grid = 4 * 3 * (3 * (1 + 7 * 3 * 2) + 2 * 2)
    assert re.search(rf"Cells to train: up to [\d,]+ \({grid:,} in the grid", printed)
    stages = command(tmp_path / "paper", "dvc", "stage", "list", "--name-only").stdout.split()
    assert "train@llama3_2_1b" in stages
    assert {f"study@{name}" for name in StudySettings.model_fields} < set(stages)
    assert len(stages) <= 50


def test_the_preset_has_the_papers_numbers(tmp_path):
    patsynth(tmp_path, "init", "paper", "--preset", "paper")
    params = load_params(tmp_path / "paper/params.yaml")
    generators = [params.generators[name] for name in params.grid.generators]
    assert {(each.per_label, each.top_up, each.best_of) for each in generators} == {(500, 0, 3)}
    assert len({(each.model, each.seed) for each in generators}) == 7
    assert (params.filters.min_title_words, params.filters.min_abstract_words) == (5, 50)
    for name in (*params.grid.classifiers, "llama3_2_1b_high_capacity"):
        classifier = params.classifiers[name]
        assert (classifier.thresholds, classifier.off_topic_share) == ("plain", 0)
    cells = {name: load_study(name).plan(params).cells for name in params.studies}
    # Two encoders at two ratios, by variants and seeds.
    assert cells["losses"] == 2 * 2 * 6 * 3
    assert cells["augmentation"] == 2 * (6 + 5) * 3
    assert cells["more_seeds"] == 2 * 2 * (6 * 2 * 2) * 5
    assert cells["capacity"] == 2 * 2 * 2 * 3


def shrink(params, url, wordnet):
    """The preset's own studies and entries, with fewer of everything.

    Small models classify and embed. A script writes and judges.
    """
    generators = ["qwen3_4b", "phi4_mini"]
    params["grid"].update(
        generators=generators,
        classifiers=["bert_for_patents", "kernel_ridge"],
        ratios=[1, 5],
        seeds=[0],
    )
    params["filters"].update(min_title_words=1, min_abstract_words=30)
    params["augmenters"]["eda"]["wordnet"] = str(wordnet)
    for seed, name in enumerate(generators):
        own = {key: params["generators"][name][key] for key in ("model", "strategies", "best_of")}
        sizes = {"per_label": 8, "sources": 4, "seed": seed}
        params["generators"][name] = own | sizes | {"engine": "server", "url": url}
    params["classifiers"]["bert_for_patents"].update(
        model=untrained(wordnet / "bert", BertConfig), max_tokens=16, epochs=1, controls=["eda"]
    )
    studies = params["study_settings"]
    for name, settings in studies.items():
        if name in ("mixing", "scaling"):
            settings["shares"] = [0.5]
        if "classifiers" in settings:
            fine_tuned = name in ("curriculum", "losses", "augmentation", "more_seeds")
            settings["classifiers"] = ["bert_for_patents" if fine_tuned else "kernel_ridge"]
        if "generators" in settings:
            settings["generators"] = generators[: 1 + (name == "ensembles")]
        if "ratios" in settings:
            settings["ratios"] = [1]
    params["classifiers"]["outside"] = {"gamma": 1}
    studies["capacity"]["classifiers"].append("outside")
    studies["augmentation"]["rephrasings"] = 2
    studies["more_seeds"]["seeds"] = [1, 2]
    studies["fidelity"]["embedders"] = None
    studies["judge"].update(judges=["phi4_mini"], samples=1)
    studies["retrieval"]["embedders"] = ["patentsberta"]
    params["embedders"]["patentsberta"]["model"] = DEFAULT_EMBEDDER
    params["embedders"]["qwen3_embedding"].update(model=DEFAULT_EMBEDDER, pairs=8, max_tokens=8)
    studies["embedding_tuning"].update(queries=6, patents=9)


def writing_and_grading(body):
    if "pass for a real patent" in body["messages"][0]["content"]:
        return json.dumps({"plausibility": 3, "label_consistency": 4, "novelty": 2})
    return copycat(body)


@pytest.mark.slow
def test_a_miniature_of_the_preset_runs_every_study(toy_project, tmp_path):
    project = toy_project("--preset", "paper", documents=toy.patents(24))
    for kind in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{kind}").write_text("00000001 06 n 02 seat 0 chair 0 000 | to sit on\n")
    with ScriptedServer(writing_and_grading) as server:
        with editing(project / "params.yaml") as params:
            shrink(params, server.url, tmp_path)
        assert run_stages(project)["verdict"] in ("helped", "hurt", "inconclusive")

    def column(table, name):
        with (project / "results" / f"{table}.csv").open(encoding="utf-8-sig") as file:
            return [row[name] for row in csv.DictReader(file)]

    for name in StudySettings.model_fields:
        assert read_json(project / f"results/studies/{name}/findings.json")["tables"], name
    assert "prompts without label names" in column("studies/leakage", "variant")
    assert column("studies/losses", "variant") == list(LOSSES)
    cheap = ["real only", "eda", "duplicates", "AugGPT", "corpus"]
    assert column("studies/augmentation", "variant") == cheap
    assert int(column("studies/augmentation", "rows")[3]) > 0
    assert set(column("studies/capacity", "classifier")) == {"kernel_ridge", "outside"}
    assert set(column("studies/more_seeds/tests", "seeds")) == {"3"}
    assert set(column("studies/judge", "novelty")) == {"2.0"}
    assert column("analysis/best", "arm") == ["real_only", "duplicate", "control", "write"] * 2 * 2


def test_files_in_the_form_of_wos_ct_are_read(tmp_path):
    rows = [
        {"token": patent.text, "label": [number % 2, 2 + number % 4]}
        for number, patent in enumerate(toy.patents(12))
    ]
    write_json_lines(tmp_path / "CT_train.json", rows)
    documents = read_documents(tmp_path / "CT_train.json", columns={"abstract": "token"})
    assert [set(each.labels) for each in documents] == [set(map(str, row["label"])) for row in rows]
