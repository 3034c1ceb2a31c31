import json
import re
import shutil
from dataclasses import replace
from itertools import chain

import pytest

import patsynth as api
import toy
from projects import init, patsynth, read_json, read_lines, run_stages, write_patents
from sheets import decided, inputs, read_table, refused, type_into, write_table

LABELLED, NEW = toy.patents(45), toy.patents(12, seed=5, prefix="n")
# A person's word, which no classifier would share.
ODD = replace(LABELLED[0], labels=LABELLED[1].labels)


def export(path, patents, **columns):
    rows = [[each.id, each.title, each.abstract, *columns.values()] for each in patents]
    return write_table(path, [["id", "title", "abstract", *columns], *rows])


pytestmark = pytest.mark.usefixtures("one_memo")


@pytest.fixture(scope="module")
def pristine(tmp_path_factory, one_memo):
    folder = tmp_path_factory.mktemp("own")
    documents = write_patents(folder / "labelled.csv", [ODD, *LABELLED[1:]])
    project = init(folder / "project", "--preset", "instant", "--negatives", documents=documents)
    run_stages(project)
    export(project / "export.csv", [*NEW, *LABELLED[:3]], Tags="Batch 2024")
    return project


@pytest.fixture
def project(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "project")


def review(project, name="review.xlsx", source="export.csv", count=5):
    patsynth(project, "predict", source, "--to-review", count, "--out", name)
    return project / name


def added(project, file):
    before = decided(project)
    patsynth(project, "add", file)
    return {id: now for id, now in decided(project).items() if before.get(id) != now}


def test_a_review_sheet_tells_labels_ok_none_and_not_looked_at(project):
    file = review(project)
    rows = type_into(file, "labels", {0: "Ear", 1: "OK", 2: "no label", 3: "?"})
    assert "was edited" in refused(project, "predict", "export.csv", "--out", file)
    accepted = ";".join(sorted(rows[1]["predicted labels"].split("; ")))
    assert accepted
    assert added(project, file) == {
        rows[0]["id"]: "ear",
        rows[1]["id"]: accepted,
        rows[2]["id"]: "",
    }
    assert len(inputs(project).unlabelled) == 2
    patsynth(project, "labels", "export", "all.csv")
    assert [row["picked"] for row in read_table(project / "all.csv")[-4:-2]] == [
        "supplied",
        "doubt",
    ]

    type_into(file, "labels", {0: ""})
    assert "0 withdrawn, 2 unchanged" in patsynth(project, "add", file).stdout
    assert "1 withdrawn, 2 unchanged" in patsynth(project, "add", file, "--withdraw").stdout
    asked = {row["id"] for row in read_table(review(project, count=20))}
    assert asked.isdisjoint(decided(project))
    assert rows[0]["id"] in asked


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({0: "ear", 1: "Robots"}, r"row 3: 'Robots' is not a label(.|\n)*labels add"),
        ({0: "no", 1: "yes"}, r"row 3: .*\n.*ok to accept"),
        ({}, "no new labels. Fill in its column 'labels'"),
    ],
)
def test_a_review_sheet_adds_no_label(project, cells, message):
    type_into(review(project), "labels", cells)
    assert re.search(message, refused(project, "add", "review.xlsx"))


def test_a_review_sheet_among_the_inputs_is_never_replaced(project):
    file = review(project, "data/input/review.csv")
    type_into(file, "labels", {0: "ear"})
    assert list(added(project, file).values()) == ["ear"]
    assert "was edited" in refused(project, "predict", "export.csv", "--out", file)


def test_an_exports_own_column_of_labels_is_set_aside_or_typed_into(project):
    export(project / "tagged.csv", NEW, Labels="Batch 2024")
    rows = type_into(review(project, source="tagged.csv"), "labels", {0: "ear"})
    assert rows[0]["labels in export"] == "Batch 2024"
    assert added(project, "review.xlsx") == {rows[0]["id"]: "ear"}
    export(project / "empty.csv", NEW, Category="")
    rows = type_into(review(project, "second.csv", "empty.csv"), "Category", {1: "ear"})
    assert added(project, "second.csv") == {rows[1]["id"]: "ear"}


def test_an_export_without_ids_is_not_asked_about_twice(project):
    write_table(project / "titles.csv", [["title"], *([each.abstract] for each in NEW)])
    rows = type_into(review(project, source="titles.csv"), "labels", {0: "none"})
    patsynth(project, "add", "review.xlsx")
    again = read_table(review(project, source="titles.csv", count=20))
    assert rows[0]["title"] not in {row["title"] for row in again}


@pytest.mark.parametrize("name", ["sorted.xlsx", "sorted.csv"])
def test_a_persons_decision_stands_and_only_corrections_come_back(project, name):
    patsynth(project, "predict", "export.csv", "--out", name)
    assert "untouched rows are no decisions" in refused(project, "add", name)
    rows = type_into(project / name, "predicted labels", {0: "move", 1: "", 13: ""})
    assert [row["decided by"] for row in rows] == ["classifier"] * 12 + ["person"] * 3
    assert set(rows[12]["predicted labels"].split("; ")) == set(ODD.labels)
    assert added(project, name) == {NEW[0].id: "move", NEW[1].id: ""}
    assert LABELLED[1].id not in decided(project)
    said = patsynth(project, "predict", "export.csv", "--out", name).stdout
    assert "counted as such: 4" in said
    now = read_table(project / name)[1]
    assert (now["predicted labels"], now["status"], now["decided by"]) == ("", "no label", "person")


def test_a_review_sheet_under_a_new_name_does_not_undo_corrections_in_a_sorted_one(project):
    first, second = (x["id"] for x in type_into(review(project), "labels", {0: "ear"})[:2])
    patsynth(project, "add", "review.xlsx")
    patsynth(project, "predict", "export.csv", "--out", "sorted.csv")
    row = [each["id"] for each in read_table(project / "sorted.csv")].index(first)
    type_into(project / "sorted.csv", "predicted labels", {row: "move"})
    assert added(project, "sorted.csv") == {first: "move"}
    type_into(project / "review.xlsx", "labels", {1: "ear"})
    final = (project / "review.xlsx").rename(project / "final.xlsx")
    assert added(project, final) == {second: "ear"}


def correct(project, name, cells):
    """Sort the export anew, and type into the predictions."""
    patsynth(project, "predict", "export.csv", "--out", name)
    type_into(project / name, "predicted labels", cells)
    return name


def test_a_cell_that_was_just_typed_is_never_stale(project):
    for number, label in enumerate(["move", "ear", "move", "ear"]):
        assert added(project, correct(project, f"{number}.csv", {0: label})) == {NEW[0].id: label}
    assert added(project, "2.csv") == {}


def test_clearing_withdraws_only_the_decision_that_the_sheet_showed(project):
    cleared = correct(project, "cleared.csv", {13: ""})
    patsynth(project, "add", correct(project, "corrected.csv", {13: "move"}))
    assert "stale" in patsynth(project, "add", cleared).stdout
    assert decided(project)[LABELLED[1].id] == "move"


def test_labels_in_a_column_of_ones_own_are_pointed_out_and_can_be_read(project):
    patsynth(project, "predict", "export.csv", "--out", "sorted.csv")
    type_into(project / "sorted.csv", "predicted labels", {0: "move"})
    type_into(project / "sorted.csv", "Mine", {3: "ear"})
    assert "--column labels=Mine" in patsynth(project, "add", "sorted.csv").stdout
    patsynth(project, "add", "sorted.csv", "--column", "labels=Mine")
    assert decided(project)[NEW[3].id] == "ear"


def test_no_label_may_be_named_as_an_acceptance(project):
    assert "is an answer in a sheet" in refused(project, "labels", "add", "OK")


def test_json_lines_and_the_api_stay_pure_predictions(project, tmp_path):
    correction = write_patents(tmp_path / "fix.csv", [replace(NEW[0], labels=("move",))])
    patsynth(project, "add", correction)
    model = project / "models/best"
    said = patsynth(tmp_path, "predict", project / "export.csv", "--model", model).stdout
    lines = list(map(json.loads, said.splitlines()))
    pure = api.load_model(model).predict(api.read_documents(project / "export.csv"))
    assert [line["labels"] for line in lines] == [list(each.labels) for each in pure]
    assert lines[0]["labels"] != ["move"]
    assert [(x["decided_by"], x["decision"]) for x in lines[:2]] == [
        ("person", ["move"]),
        ("classifier", None),
    ]


def test_the_saved_model_follows_the_labels_before_it_is_trained_again(project):
    before = api.load_model(project / "models/best").predict(NEW)
    patsynth(project, "labels", "rename", "ear", "Hearing")
    patsynth(project, "labels", "merge", "cane", "chair")
    patsynth(project, "predict", "export.csv", "--out", "after.jsonl")
    after = api.load_model(project / "models/best").predict(NEW)
    heirs = {"ear": "Hearing", "cane": "chair"}
    for old, new, line in zip(before, after, read_lines(project / "after.jsonl"), strict=False):
        assert set(new.labels) == set(line["labels"]) == {heirs.get(x, x) for x in old.labels}
        assert new.scores["chair"] == max(old.scores["chair"], old.scores["cane"])


@pytest.mark.slow
def test_a_new_label_is_learned_from_patents_that_were_never_asked_about_it(tmp_path):
    """The older decisions hide the label on a third of the patents, and only a few show it."""

    def hidden(patents):
        return [replace(x, labels=tuple(set(x.labels) - {"cane"})) for x in patents]

    documents = write_patents(tmp_path / "labelled.csv", hidden(toy.patents(60)))
    project = init(tmp_path / "project", "--preset", "instant", documents=documents)
    patsynth(project, "labels", "add", "cane")
    canes = [each for each in toy.patents(18, seed=3, prefix="c") if "cane" in each.labels]
    patsynth(project, "add", write_patents(tmp_path / "canes.csv", canes))
    assert sum(bool(each.unasked) for each in chain(*inputs(project).labelled)) == 60
    run_stages(project)
    fresh = toy.patents(30, seed=9)
    found = [
        "cane" in each.labels for each in api.load_model(project / "models/best").predict(fresh)
    ]
    assert sum(x == ("cane" in each.labels) for x, each in zip(found, fresh, strict=True)) >= 28
    verdict = read_json(project / "results/verdict.json")
    assert verdict["ratios"][0]["positives"][verdict["labels"].index("cane")] == 0
    assert "most decisions are older: cane" in (project / "report/summary.txt").read_text()


def test_a_yes_no_project_takes_yes_and_no_and_speaks_of_precision_and_recall(tmp_path):
    rows = [[x.id, x.title, x.abstract, "yes" if "ear" in x.labels else "no"] for x in LABELLED]
    documents = write_table(tmp_path / "a.csv", [["id", "title", "abstract", "Relevant"], *rows])
    project = init(tmp_path / "project", "--preset", "instant", documents=documents)
    run_stages(project)
    summary = " ".join((project / "report/summary.txt").read_text().split())
    assert re.search(r"marks 'Relevant', \d+% are right \(precision\), and it finds \d+%", summary)
    export(project / "export.csv", NEW)
    rows = type_into(review(project, count=3), "labels", {0: "Yes", 1: "no", 2: "Not relevant"})
    assert added(project, "review.xlsx") == dict(
        zip((row["id"] for row in rows), ("Relevant", "", ""), strict=True)
    )
    assert inputs(project).taxonomy.ids == ("Relevant",)
    run_stages(project)
    verdict = read_json(project / "results/verdict.json")["ratios"][0]
    assert (verdict["tested"], verdict["positives"]) == (46, [15])  # One pick was a random one.
    assert len(read_json(project / "models/best/evidence.json")) == 48


def test_the_column_to_type_in_stands_beside_the_text_and_is_read_anywhere(project):
    wide = export(project / "wide.csv", NEW, Status="Granted", Labels="Batch 7", Notes="")
    rows = read_table(file := review(project, source=wide))
    assert list(rows[0])[:5] == ["id", "title", "abstract", "labels", "predicted labels"]
    assert (rows[0]["Status"], rows[0]["labels in export"]) == ("Granted", "Batch 7")
    type_into(file, "labels", {0: "ear"})
    assert added(project, file) == {rows[0]["id"]: "ear"}

    # Released versions wrote all of the user's columns first.
    header = ["id", "title", "abstract", "Status", "labels in export", "Notes"]
    header += [name for name in rows[0] if name not in header]
    typed = rows[1] | {"labels": "cane"}
    older = write_table(project / "older.xlsx", [header, [typed[name] for name in header]])
    assert added(project, older) == {rows[1]["id"]: "cane"}
