import csv
import json
import shutil
from dataclasses import replace

import pytest

import toy
from patsynth.api import load_model
from projects import command, patsynth, read_json, run_stages, set_params, write_patents

pytestmark = pytest.mark.slow

BOTH = ("--study", "retrieval", "--study", "embedding_tuning")
TUNED = "models/embedders/minilm"
QUICK = {
    "grid.seeds": [0],
    "classifiers.kernel_ridge.controls": [],
    "classifiers.kernel_ridge.synthetic_weights": [1.0],
    "embedders.minilm.pairs": 8,
    "embedders.minilm.max_tokens": 8,
    "study_settings.embedding_tuning.queries": 6,
    "study_settings.embedding_tuning.patents": 9,
}
CORPUS = toy.patents(24, seed=3, prefix="s")
FOLDS = {"documents": toy.patents(30), "validation": None, "test": None}


def table(project, name):
    with (project / f"results/studies/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def findings(project, study):
    return read_json(project / f"results/studies/{study}/findings.json")


def stages(project, *lines):
    for line in ("code", "read", "split", *lines):
        patsynth(project, "stage", *line.split())


def by_index(rows, retriever="bm25"):
    return {(r["variant"], r["added_hits"]): r for r in rows if r["retriever"] == retriever}


@pytest.mark.parametrize("sets", [{}, FOLDS], ids=["holdout", "folds"])
def test_both_studies_reach_the_metrics_and_the_report(toy_project, sets):
    project = toy_project(*BOTH, synthetic=CORPUS, **sets)
    set_params(project, QUICK | {"split.folds": 3})
    metrics = run_stages(project)

    rows = by_index(table(project, "retrieval"), "all-MiniLM-L6-v2")
    assert metrics["retrieval"] == {
        "real_ndcg10": float(rows["real only", ""]["ndcg10"]),
        "augmented_ndcg10": float(rows["augmented", "by labels"]["ndcg10"]),
    }
    tuning = [(row["tuned_on"], row["pairs"]) for row in table(project, "embedding_tuning")]
    assert tuning == [("none", "0"), ("real", "8"), ("synthetic", "8"), ("blended", "8")]
    page = (project / "report/index.html").read_text()
    assert "supplied is not safe to index" in page
    assert "supplied is not shown to be safe to tune on" in page
    assert "no row has the prompt_family" in page
    assert (project / TUNED / "model.safetensors").exists()


def test_a_mislabelled_corpus_harms_more_than_as_many_real_patents(toy_project):
    wrong = [replace(each, labels=CORPUS[row - 1].labels) for row, each in enumerate(CORPUS)]
    project = toy_project("--study", "retrieval", synthetic=wrong)
    source = project / "data/input/synthetic.csv"
    header, *lines = source.read_text().splitlines()
    families = [f"{line},{'faq' if row % 4 else 'patent'}" for row, line in enumerate(lines)]
    source.write_text("\n".join([f"{header},prompt_family", *families]))
    qrels = ["t0 0 v0 1", "t0 0 v3 2", "t1 0 t1 1", "t2 0 unknown 1"]
    (project / "data/input/mine.qrels").write_text("\n".join(qrels))
    changes = {"embedders": ["bm25"], "judgements": "data/input/mine.qrels"}
    set_params(project, {f"study_settings.retrieval.{key}": each for key, each in changes.items()})
    stages(project, "generate supplied", "study retrieval")

    rows = by_index(table(project, "retrieval"))
    sizes = {variant: int(row["documents"]) for (variant, _), row in rows.items()}
    assert sizes == {
        "real only": 63,
        "augmented": 87,
        "fixed size": 63,
        "standard prompts only": 69,
    }
    # A label's words are its own, so its patents come first until synthetic ones push in.
    assert float(rows["real only", ""]["ndcg10"]) == pytest.approx(1)
    never = rows["augmented", "never relevant"]
    assert float(never["ndcg10"]) == pytest.approx(
        1 - float(never["synthetic_in_top_10"]), abs=0.05
    )
    assert float(never["ndcg10"]) < float(rows["augmented", "by labels"]["ndcg10"]) < 0.9
    control = by_index(table(project, "retrieval/dilution"))
    assert float(control["real added", "by labels"]["ndcg10"]) == pytest.approx(1)
    assert float(control["synthetic added", "by labels"]["gain_over_real_high"]) < -0.1

    cited = by_index(table(project, "retrieval/judgements"))["real only", ""]
    assert (cited["queries"], cited["nothing_relevant"], cited["recall20"]) == ("2", "1", "0.5")
    found = findings(project, "retrieval")
    assert "is not safe to index" in found["finding"]
    assert "on your judgements" in found["finding"]
    assert any("1 of 4 judgements" in line and "'unknown'" in line for line in found["notes"])

    (project / "data/input/mine.qrels").write_text("a 0 b 1")
    refused = patsynth(project, "stage", "study", "retrieval", check=False)
    assert "no judgement joins two patents" in refused.output


def test_without_a_corpus_the_real_parts_run(toy_project):
    project = toy_project("--preset", "instant", *BOTH, **FOLDS)
    set_params(project, QUICK | {"study_settings.retrieval.embedders": ["bm25", TUNED]})
    stages(project, "study retrieval", "study embedding_tuning")
    found = findings(project, "retrieval")
    assert found["metrics"]["augmented_ndcg10"] is None
    assert "tuned on the labels of the queries" in found["notes"][-1]
    assert [row["variant"] for row in table(project, "retrieval")] == ["real only"]
    assert [row["tuned_on"] for row in table(project, "embedding_tuning")] == ["none", "real"]
    assert findings(project, "embedding_tuning")["finding"].startswith("There is no corpus")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"grid.tuned_embedders": []}, "Add minilm to grid.tuned_embedders"),
        ({"embedders.minilm.tune_on": "blended"}, "synthetic text into the control"),
        ({"grid.ratios": ["original", 1]}, "Keep only that one"),
        ({"embedders.minilm.model": TUNED}, "is needed before"),
        ({"split.folds": 3}, "labels that it has seen"),
    ],
)
def test_a_classifier_gets_no_embedder_that_would_bend_the_verdict(toy_project, changes, message):
    project = toy_project("--preset", "instant", *BOTH, **FOLDS)
    set_params(project, {"classifiers.kernel_ridge.embedder": TUNED} | changes)
    lines = ("code", "read", "split", "embedder minilm")
    results = (patsynth(project, "stage", *line.split(), check=False) for line in lines)
    assert message in next(each for each in results if each.exit_code).output


def test_a_classifier_follows_its_tuned_embedder_and_takes_it_along(
    toy_project, tmp_path, monkeypatch
):
    project = toy_project("--preset", "instant")
    monkeypatch.delenv("DVC_ROOT")  # A real run keeps its memo in the project.
    using = {"grid.tuned_embedders": ["minilm"], "classifiers.kernel_ridge.embedder": TUNED}
    set_params(project, QUICK | using)
    command(project, "patsynth", "run")
    cells = {path: path.read_bytes() for path in project.glob("results/cells/*/*")}
    set_params(project, {"embedders.minilm.learning_rate": 5e-4})
    assert "train@kernel_ridge" in command(project, "patsynth", "run").stderr
    assert any(path.read_bytes() != before for path, before in cells.items())

    patents = toy.patents(6, seed=9)
    expected = load_model(project / "models/best").predict(patents)
    patsynth(project, "release", "v1.0.0")
    patsynth(tmp_path, "pull", project, "--out", "pulled")
    moved = tmp_path / "pulled/model"
    assert "brings its own embedder" in (moved / "README.md").read_text()
    assert "tuned models" in patsynth(project, "memo").stdout
    assert "tuned models" not in patsynth(project, "memo", "--prune").stdout
    shutil.rmtree(project / "models")
    file = write_patents(tmp_path / "new.csv", patents)
    lines = command(tmp_path, "patsynth", "predict", file, "--model", moved).stdout.splitlines()
    for line, prediction in zip(lines, expected, strict=True):
        assert tuple(json.loads(line)["labels"]) == prediction.labels


def test_search_covers_every_real_patent_and_no_synthetic_one(toy_project):
    pool = [replace(each, labels=()) for each in toy.patents(5, seed=4, prefix="u")]
    pool[0] = replace(pool[0], title="Zeppelin\x1b[2J\nhangar")
    handed_back = replace(CORPUS[0], labels=())
    sets = {"validation": None, "test": None, "unlabelled": [*pool, handed_back]}
    project = toy_project(synthetic=CORPUS, **sets)
    set_params(project, {"data.max_unlabelled": 1})

    def search(text, *options):
        return patsynth(project, "search", text, *options, check=False)

    best = json.loads(search(pool[3].text, "--json", "--top", 1).stdout)
    assert (best["id"], best["score"]) == ("u3", pytest.approx(1, abs=0.01))
    assert search("zeppelin", "--embedder", "bm25").stdout.endswith(" u0  Zeppelin[2J hangar\n")
    stages(project, "generate supplied")
    lines = search(CORPUS[0].text, "--json", "--top", 99).stdout.splitlines()
    assert sorted(json.loads(line)["id"][0] for line in lines) == [*"p" * 9, *"u" * 5]
    assert "No patent shares a word" in search("xylophone", "--embedder", "bm25").stderr
    assert "TEXT is empty" in search(" ").stderr
    assert "grid.tuned_embedders" in search("seat", "--embedder", TUNED).stderr
