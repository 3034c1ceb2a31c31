"""From a taxonomy and an export alone, through the first decisions."""

import csv
import json
from dataclasses import replace

import pytest

import toy
from projects import init, patsynth, read_json, run_stages, write_patents

POOL = toy.patents(90, seed=5, prefix="u")
TRUTH = {each.id: each.labels for each in POOL}


def export(tmp_path, patents=POOL, name="export.csv"):
    return write_patents(tmp_path / name, [replace(each, labels=()) for each in patents])


def fill_in(project, *arguments, answer=lambda row: ";".join(TRUTH[row["id"]])):
    """Write a sheet for review, answer all its rows and add it."""
    sheet = project / f"sheet{len(list(project.glob('sheet*')))}.csv"
    said = patsynth(project, "predict", *arguments, "--out", sheet).stderr
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"labels": answer(row)} for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    patsynth(project, "add", sheet)
    return rows, said


def status(project):
    return " ".join(patsynth(project, "status").stdout.split())


@pytest.fixture
def cold(toy_project, tmp_path):
    def make(*options):
        nothing = dict.fromkeys(["documents", "validation", "test"])
        return toy_project("--unlabelled", export(tmp_path), *options, **nothing)

    return make


def test_names_alone_sort_promise_nothing_and_get_an_estimate_from_random_picks(cold, tmp_path):
    project = cold()
    metrics = run_stages(project)
    assert (metrics["best"]["micro_f1"], metrics["validation"]) == (None, None)
    assert "accuracy is not known" in (project / "report/index.html").read_text()
    lines = patsynth(project, "predict", tmp_path / "export.csv").stdout.splitlines()
    right = [tuple(x["labels"]) == TRUTH[x["id"]] for x in map(json.loads, lines)]
    assert sum(right) > 0.8 * len(POOL)

    rows, _ = fill_in(project, tmp_path / "export.csv", "--to-review", 4)
    assert {TRUTH[row["id"]] for row in rows} == set(TRUTH.values())
    assert run_stages(project)["best"]["micro_f1"] is None
    fill_in(project, tmp_path / "export.csv", "--to-review", 10)
    assert status(project).endswith("Next: patsynth run")
    assert run_stages(project)["best"]["micro_f1"] > 0.7
    verdict = read_json(project / "results/verdict.json")["ratios"][0]
    assert verdict["tested"] == 7  # Only the random half is a fair test.
    assert verdict["best"]["interval"][0] < 0.65
    assert "14 in 2 rounds (7 drawn at random, 7 picked for doubt). Undecided: 76" in status(
        project
    )


def test_model_labels_ship_untested_and_are_never_scored_against(cold, tmp_path):
    # They swap two labels, which the names alone would get right.
    swapped = {("move", "chair"): ("ear",), ("ear",): ("move", "chair")}
    given = [replace(x, labels=swapped.get(x.labels, x.labels)) for x in POOL]
    project = cold("--model-labelled", write_patents(tmp_path / "given.csv", given))
    metrics = run_stages(project)
    assert (metrics["uses"]["label"]["verdict"], metrics["best"]["micro_f1"]) == (
        "not_tested",
        None,
    )
    lines = patsynth(project, "predict", tmp_path / "export.csv").stdout.splitlines()
    assert [tuple(json.loads(x)["labels"]) for x in lines] == [each.labels for each in given]


@pytest.mark.slow
def test_a_first_sorting_is_released_without_a_figure(cold):
    project = cold()
    patsynth(project, "run")
    patsynth(project, "release", "0.1.0")
    assert "the accuracy is not known" in (project / "release/model/README.md").read_text()


@pytest.mark.parametrize(
    ("labels", "pool", "message"),
    [
        ("label\nA61B5/00\nClass 2\n", POOL, "say nothing about a subject"),
        ("label\nWheelchairs\nCanes\n", [], "no rows"),
    ],
)
def test_a_start_with_nothing_to_go_on_is_refused(tmp_path, labels, pool, message):
    (tmp_path / "labels.csv").write_text(labels)
    options = ["--labels", "labels.csv", "--unlabelled", export(tmp_path, pool)]
    assert message in patsynth(tmp_path, "init", "project", *options, check=False).stderr
    assert not (tmp_path / "project").exists()


def test_a_file_unlike_the_measured_patents_is_pointed_out_and_sampled(toy_project, tmp_path):
    project = toy_project(
        "--preset", "instant", documents=toy.patents(45), validation=None, test=None
    )
    run_stages(project)
    assert "differs" not in patsynth(project, "predict", export(tmp_path)).stderr
    ears = export(tmp_path, [each for each in POOL if each.labels == ("ear",)], "ears.csv")
    _, said = fill_in(project, ears, "--sample", 12)
    assert "differs from the patents that the accuracy was measured on" in " ".join(said.split())
    run_stages(project)
    assert "On the 12 drawn at random it is 1.00" in status(project)


class TestScreening:
    @pytest.fixture
    def project(self, tmp_path, toy_memo, monkeypatch):
        monkeypatch.setenv("DVC_ROOT", str(toy_memo))
        (tmp_path / "labels.csv").write_text("label\nHearing aids\n")
        files = {"labels": tmp_path / "labels.csv", "unlabelled": export(tmp_path)}
        run_stages(project := init(tmp_path / "project", "--recall", "80%", **files))
        return project

    @staticmethod
    def answer(row):
        return "yes" if TRUTH[row["id"]] == ("ear",) else "no"

    def test_output_is_ranked_and_reading_best_first_reaches_the_rule(self, project, tmp_path):
        lines = patsynth(project, "predict", tmp_path / "export.csv").stdout.splitlines()
        scores = [json.loads(each)["scores"]["Hearing aids"] for each in lines]
        assert scores == sorted(scores, reverse=True)
        fill_in(project, tmp_path / "export.csv", "--to-review", 35, answer=self.answer)
        assert "35 read best first, 30 relevant, 55 left. For a recall of 80%" in status(project)
        run_stages(project)
        # 8 more would have to be missed, and C(47, 17) / C(55, 17) = 0.040 is the chance of that.
        assert "read at least 17 more" in status(project)
        fill_in(project, tmp_path / "export.csv", "--to-review", 17, answer=self.answer)
        assert "You may stop" in status(project)

        patsynth(
            project, "add", export(tmp_path, toy.patents(9, 8, "n"), "new.csv"), "--unlabelled"
        )
        assert "You may stop" not in status(project)

    def test_other_decisions_do_not_advance_the_rule(self, project, tmp_path):
        fill_in(project, tmp_path / "export.csv", "--to-review", 35, answer=self.answer)
        noes = [each for each in POOL if each.labels != ("ear",)]
        part = export(tmp_path, noes[:20], "part.csv")
        _, said = fill_in(project, part, "--to-review", 20, answer=self.answer)
        assert "does not advance the stopping rule" in " ".join(said.split())
        sheet = write_patents(
            tmp_path / "own.csv", [replace(x, labels=("no",)) for x in noes[20:35]]
        )
        patsynth(project, "add", sheet)
        assert "35 read best first" in status(project)
        assert "read at least 17 more" in status(project)


def test_the_label_to_find_follows_edits_of_the_taxonomy(toy_project):
    project = toy_project("--preset", "instant", "--recall", 0.9, "--screen", "ear")
    before = (project / "params.yaml").read_text()
    assert "now for 'aids'" in patsynth(project, "labels", "rename", "ear", "aids").stdout
    after = (project / "params.yaml").read_text()
    assert after == before.replace("label: ear ", "label: aids")
    refused = patsynth(project, "labels", "drop", "aids", check=False)
    assert "screens for 'Hearing aids'" in refused.stderr
    run_stages(project)
    assert "read best first" in status(project)

    (project / "params.yaml").write_text(before)
    assert "'ear', which is no label" in patsynth(project, "status", check=False).stderr


def test_simulate_reads_every_patent_once_and_refuses_a_file_with_nothing_to_find(tmp_path):
    def simulate(relevant):
        with (tmp_path / "file.csv").open("w", newline="") as file:
            rows = ([x.id, x.title, x.abstract, "yes" if relevant(x) else "no"] for x in POOL)
            csv.writer(file).writerows([["id", "title", "abstract", "relevant"], *rows])
        return patsynth(tmp_path, "simulate", "file.csv", "--recall", 0.9, check=False)

    read = list(map(json.loads, simulate(lambda x: "ear" in x.labels).stdout.splitlines()))
    assert sorted(each["id"] for each in read) == sorted(TRUTH)
    assert sum(each["relevant"] for each in read[:38]) == 30
    assert [each["stop"] for each in read].index(True) in range(45, 70)
    assert "has no relevant patent" in simulate(lambda _: False).stderr
