import base64
import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import toy
from patsynth_core.errors import SettingsError
from patsynth_eval.leakage import LabelNames
from patsynth_experiment.report.charts import image
from patsynth_experiment.study_result import Chart
from patsynth_experiment.study_settings import StudySettings
from projects import command, patsynth, read_json, run_stages, run_with, set_params, write_patents

pytestmark = pytest.mark.slow

OF_CLASSIFIERS = list(StudySettings.model_fields)[:11]
CORPUS = toy.patents(24, seed=3, prefix="s")
QUICK = {"grid.seeds": [0], "classifiers.kernel_ridge.synthetic_weights": [1.0]}


def switches(*names):
    return [part for name in names for part in ("--study", name)]


def table(project, study):
    with (project / f"results/studies/{study}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def by_variant(project, study):
    return {row["variant"]: row for row in table(project, study)}


def finding(project, study):
    return read_json(project / f"results/studies/{study}/findings.json")["finding"]


def mislabelled(documents):
    labels = [each.labels for each in documents]
    return [replace(each, labels=labels[row - 1]) for row, each in enumerate(documents)]


def add_corpus(project, name, documents):
    write_patents(project / f"data/input/{name}.csv", documents)
    set_params(project, {f"generators.{name}": {"file": f"data/input/{name}.csv"}})


@pytest.mark.parametrize("folds", [False, True], ids=["holdout", "folds"])
def test_every_study_runs_or_says_why_not_on_a_supplied_corpus(toy_project, folds):
    sets = {"documents": toy.patents(30), "validation": None, "test": None} if folds else {}
    short = replace(CORPUS[0], id="short", title="A stool", abstract="three legs")
    leaked = replace((sets.get("documents") or toy.patents(30, seed=2))[0], id="leaked")
    project = toy_project(*switches(*OF_CLASSIFIERS), synthetic=[*CORPUS, short, leaked], **sets)
    set_params(project, QUICK | {"split.folds": 3})
    announced = patsynth(project, "stage", "code").output
    for study in ("curriculum", "substitution", "ensembles", "extra_fields", "leakage", "judge"):
        assert f"Skipped in {study}:" in announced
    metrics = run_stages(project)

    page = (project / "report/index.html").read_text()
    assert all(f'id="{study}"' in page and table(project, study) for study in OF_CLASSIFIERS)
    assert "solved in one step" in table(project, "curriculum")[0]["note"]
    scaling = by_variant(project, "scaling")
    assert float(scaling["real only"]["micro_f1"]) == metrics["real_only"]["micro_f1"]
    assert float(scaling["100% of the corpus"]["micro_f1"]) == metrics["synthetic"]["micro_f1"]
    best = {row["arm"]: row for row in table(project, "../analysis/best")}
    for arm, row in best.items():
        own = metrics["synthetic" if arm == "write" else arm]
        assert {name: float(row[name]) for name in own} == pytest.approx(own)
    for name in ("gain", "gain_low", "gain_high"):
        assert [row[name] for row in best.values()] == ["", "", "", str(metrics[name])]
    rows = {name: int(row["rows"]) for name, row in by_variant(project, "filter_ablation").items()}
    assert (rows["all filters"], rows["without length filter"]) == (24, 25)
    # Under folds, the copy is kept out of the one fold that tests its original.
    assert rows["no filter"] == 25 + folds


def test_without_a_corpus_the_run_still_succeeds(toy_project):
    project = toy_project("--preset", "instant", *switches(*OF_CLASSIFIERS))
    set_params(project, QUICK)
    assert run_stages(project)["verdict"] == "not_tested"
    assert "needs a synthetic corpus" in table(project, "mixing")[0]["note"]
    assert "title only" in by_variant(project, "extra_fields")


def test_a_wrongly_labelled_corpus_fails_alone_and_ranks_last(toy_project):
    project = toy_project("--preset", "instant", *switches("mixing", "ensembles"))
    add_corpus(project, "wrong", mislabelled(toy.patents(45, seed=4, prefix="w")))
    add_corpus(project, "right", CORPUS)
    set_params(project, QUICK | {"grid.generators": ["wrong", "right"]})
    run_stages(project)
    pure = {row["generator"]: row for row in table(project, "mixing") if row["share"] == "1.0"}
    assert float(pure["wrong"]["gain_high"]) < -0.2 < float(pure["right"]["gain_low"])
    sizes = {name: int(row["rows"]) for name, row in by_variant(project, "ensembles").items()}
    assert sizes == {"best alone": 24, "all": 24 + 45, "weighted": 24 + 30}
    assert (project / "results/analysis/labels_by_corpus.csv").read_text().count("wrong") == 4


def meaningless(count, seed, prefix, *, named):
    """Texts that say nothing of their label, except, if `named`, its name."""
    random = np.random.default_rng(seed)
    return [
        replace(
            each,
            title=f"Better {toy.TAXONOMY[each.labels[-1]].name[:-1]}" if named else "A device",
            abstract=" ".join(random.choice(toy.FILLER, 35)),
        )
        for each in toy.patents(count, seed, prefix)
    ]


@pytest.mark.parametrize("planted", [True, False])
def test_a_planted_label_name_shortcut_is_caught_and_an_honest_gain_is_not(toy_project, planted):
    sets = {"documents": meaningless(9, 0, "p", named=False), "synthetic": CORPUS}
    if planted:
        sets["synthetic"] = meaningless(24, 3, "s", named=True)
        sets["validation"] = meaningless(24, 1, "v", named=True)
        sets["test"] = meaningless(45, 2, "t", named=True)
    project = toy_project("--study", "leakage", **sets)
    changes = {"classifiers.kernel_ridge.label_names": False, "study_settings.leakage.near_test": 1}
    set_params(project, QUICK | changes)
    run_stages(project)
    retained = float(by_variant(project, "leakage")["label names masked"]["retained"])
    assert retained < 0.5 if planted else retained == pytest.approx(1, abs=0.1)
    assert finding(project, "leakage").startswith("Shortcut found" if planted else "No shortcut")


def test_masking_takes_plurals_in_any_case_and_whole_words_only():
    document = replace(CORPUS[0], title="A WHEELCHAIR", abstract="Hearing  aids and immobility")
    names = LabelNames(toy.TAXONOMY)
    assert names.masked(document).text == "A [label]\n[label] and immobility"
    assert names.mentions([document]).tolist() == [[False, True, False, True]]


def test_processes_give_the_results_of_a_serial_run(toy_project):
    project = toy_project(synthetic=CORPUS)
    found = [run_with(project, {"kind": kind}) for kind in ("serial", "processes")]
    assert found[0][0] == found[1][0]
    assert found[0][1] == pytest.approx(found[1][1], abs=1e-4)


def test_a_wrong_study_or_scope_is_named(toy_project, tmp_path):
    refused = patsynth(tmp_path, "init", "other", "--study", "mixin", check=False)
    assert "mixin, but takes only" in refused.output
    assert not (tmp_path / "other").exists()
    with pytest.raises(SettingsError, match=r"mixing\.ratios names 5, which grid\.ratios lacks"):
        set_params(toy_project("--study", "mixing"), {"study_settings.mixing.ratios": [5]})


def test_a_users_text_stays_text_in_a_chart():
    name = "<script>$x^$ 補聴器"
    url = image(Chart(kind="points", x="name", y="gain"), [{"name": name, "gain": 0.1}])
    svg = ElementTree.fromstring(base64.b64decode(url.partition(",")[2]))
    assert name in svg.itertext()


def test_dvc_overlays_the_curves_of_two_runs(toy_project):
    project = toy_project(*switches("scaling"), synthetic=CORPUS)
    gains = {}
    for revision, share in (("HEAD", 0.25), ("workspace", 0.5)):
        set_params(project, QUICK | {"study_settings.scaling.shares": [share, 1.0]})
        command(project, "patsynth", "run")
        gains[revision] = [
            [float(row[name]) for name in ("share", "gain", "gain_low", "gain_high")]
            for row in table(project, "scaling")
        ]
        if revision == "HEAD":
            command(project, "git", "add", "--all")
            command(project, "git", "commit", "--message=First run")
    assert command(project, "git", "ls-files", ".dvc/plots/*.json").stdout.count("\n") == 2
    diff = ("dvc", "plots", "diff", "HEAD", "--show-vega", "--targets", "results/plots/curves.json")
    points = json.loads(command(project, *diff).stdout)["data"]["values"]
    assert {(each["panel"], each["series"]) for each in points} == {("Scaling the corpus", "")}
    for revision, expected in gains.items():
        own = [each for each in points if each["rev"] == revision]
        assert [[x[name] for name in ("share", "gain", "low", "high")] for x in own] == expected
    assert (project / "results/studies/scaling/variants.pdf").read_bytes().startswith(b"%PDF")
    assert "50\\% of the corpus" in (project / "results/studies/scaling/variants.tex").read_text()


def test_a_corpus_that_two_generators_share_is_one_point(toy_project):
    project = toy_project("--preset", "instant", *switches("fidelity"))
    names = ["a", "b", "c", "d", "twin"]
    for seed, name in zip((3, 4, 5, 6, 6), names, strict=True):
        add_corpus(project, name, toy.patents(12, seed=seed, prefix=name))
    set_params(project, QUICK | {"grid.generators": names})
    run_stages(project)
    assert {row["n"] for row in table(project, "fidelity/correlations")} == {"4"}
