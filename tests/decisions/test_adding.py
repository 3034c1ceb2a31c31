import re
import shutil
import subprocess

import pytest

from decisions.sheets import by_count, inputs, number, read_table, refused, sheet, write_table
from patsynth.project.decisions import recording
from patsynth_readers import fields
from projects import init, patsynth, set_params

FIRST = {1: "Pump", 2: "Pump", 3: "Valve", 4: "Valve; Pump"}
START = {1: "Pump", 2: "Pump", 3: "Valve", 4: "Pump;Valve"}


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adding")
    documents = sheet(folder / "labelled.csv", FIRST)
    return init(folder / "project", "--preset", "instant", documents=documents)


@pytest.fixture
def project(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "project")


def add(project, name, cells, *options):
    return patsynth(project, "add", sheet(project.parent / name, cells), *options).stdout


@pytest.mark.parametrize("name", ["labelled.csv", "labelled final.xlsx"])
def test_the_latest_decision_wins_and_add_says_what_changed(project, name):
    said = add(project, name, {1: "Valve", 2: "", 3: "valve", 5: "none", 6: "Pump", 7: ""})
    assert "2 new, 1 corrected, 1 withdrawn, 1 unchanged" in said
    assert f"{number(1)}: Pump -> Valve" in said
    assert "keeping their labels: 1 patent" in said
    assert by_count(project) == {1: "Valve", 3: "Valve", 4: "Pump;Valve", 5: "", 6: "Pump"}
    batches = [[each.id for each in batch] for batch in inputs(project).labelled]
    assert batches == [[number(1), number(3), number(4)], [number(5), number(6)]]
    assert {each.id for each in inputs(project).unlabelled} == {number(2), number(7)}


def test_the_empty_cells_of_a_fresh_export_withdraw_nothing_unless_told_to(project):
    export = {1: "", 2: "", 3: "", 8: "Valve"}
    assert "another file: 3 patents" in add(project, "export.csv", export)
    assert by_count(project) == START | {8: "Valve"}
    assert "3 withdrawn, 1 unchanged" in add(project, "export.csv", export, "--withdraw")
    assert by_count(project) == {4: "Pump;Valve", 8: "Valve"}


def pumps(given, rows=range(11, 31)):
    return {n: "Pump" * (n in given) for n in rows}


@pytest.mark.parametrize(
    ("name", "given"),
    [("ours.csv", range(21, 24)), ("theirs.csv", range(15, 26)), ("theirs.csv", range(11, 16))],
    ids=["other rows", "overlapping rows", "a second reading"],
)
def test_a_colleagues_copy_withdraws_nothing(project, name, given):
    add(project, "ours.csv", pumps(range(11, 21)))
    assert "0 withdrawn" in add(project, name, pumps(given))
    assert "0 withdrawn" in add(project, "ours.csv", pumps([*range(11, 21), 30]))
    assert by_count(project) == START | dict.fromkeys([*range(11, 21), *given, 30], "Pump")


def test_a_sheet_that_grew_leaves_later_corrections_alone_until_it_is_added_for_them(project):
    add(project, "ours.csv", pumps(range(11, 15)))
    add(project, "correction.csv", {11: "Valve", 12: ""}, "--withdraw")
    said = add(project, "ours.csv", pumps(range(11, 16)))
    assert "1 new, 0 corrected" in said
    assert "keeping a later correction: 2 patents" in said
    assert by_count(project) == START | {11: "Valve"} | dict.fromkeys([13, 14, 15], "Pump")
    add(project, "ours.csv", pumps(range(11, 16)))
    assert by_count(project) == START | dict.fromkeys(range(11, 16), "Pump")


def test_a_row_that_is_changed_back_counts(project):
    for label in ("Pump", "Valve"):
        add(project, "ours.csv", pumps(range(11, 15)) | {11: label})
    add(project, "correction.csv", {11: "none"})
    assert "1 new, 1 corrected" in add(project, "ours.csv", pumps(range(11, 16)))


def test_a_slip_leaves_the_taxonomy_with_its_correction(project):
    said = add(project, "more.csv", {5: "Valves"})
    assert "New to the taxonomy: 'Valves'" in said
    assert "patsynth labels merge Valves Valve" in said
    add(project, "more.csv", {5: "Valve"})
    assert inputs(project).taxonomy.ids == ("Pump", "Valve")


def test_a_hand_edit_changes_only_the_rows_that_it_touches(project):
    add(project, "correction.csv", {1: "Valve"})
    sheet(project / "data/input/labelled.csv", {1: "Pump", 2: "Valve", 4: "", 9: "Pump"})
    assert "1 new, 1 corrected, 2 withdrawn" in patsynth(project, "labels").stderr
    assert by_count(project) == {1: "Valve", 2: "Valve", 9: "Pump"}
    sheet(project / "data/input/labelled.csv", FIRST)
    assert by_count(project) == START | {1: "Valve"}


def test_decisions_outlast_their_file_and_its_line_in_the_settings(project):
    add(project, "more.csv", {5: "Valve"})
    patsynth(project, "add", sheet(project.parent / "pool.csv", {6: ""}), "--unlabelled")
    set_params(project, {"data.documents": ["data/input/labelled.csv"], "data.unlabelled": []})
    assert [each.id for each in inputs(project).unlabelled] == [number(6)]
    (project / "data/input/more.csv").unlink()
    assert by_count(project) == START | {5: "Valve"}
    shutil.rmtree(project / "data/input")
    assert "put back" in patsynth(project, "labels").stderr
    assert by_count(project) == START | {5: "Valve"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({5: "Pump", 6: "Pump; no"}, r"line 3: .*Keep one of the two"),
        ({5: "Pump", 6: "yes"}, r"line 3: .*Write the label's name"),
        ({5: "", 6: ""}, "no new labels. Fill in its column 'labels'"),
    ],
)
def test_a_bad_sheet_is_refused_whole(project, rows, message):
    assert re.search(message, refused(project, "add", sheet(project.parent / "bad.csv", rows)))


def test_with_a_taxonomy_file_no_sheet_adds_a_label_and_edits_of_the_file_count(tmp_path):
    rows = [["label", "name"], ["P", "Pump"], ["V", "Valve"]]
    labels, documents = write_table(tmp_path / "labels.csv", rows), sheet(tmp_path / "a.csv", FIRST)
    project = init(tmp_path / "project", labels=labels, documents=documents)
    said = refused(project, "add", sheet(tmp_path / "more.csv", {5: "Pump", 6: "Hose"}))
    assert re.search(r"line 3: 'Hose' is not a label(.|\n)*patsynth labels add", said)

    patsynth(project, "labels", "rename", "Valve", "Tap")
    own = project / "data/input/labels.csv"
    write_table(own, [["label", "name"], ["P1", "Pump"], ["V", "Valve"], ["H", "Hose"]])
    add(project, "more.csv", {6: "Hose"})
    assert {x.id: x.name for x in inputs(project).taxonomy} == {
        "P1": "Pump",
        "V": "Tap",
        "H": "Hose",
    }
    assert by_count(project) == {1: "P1", 2: "P1", 3: "V", 4: "P1;V", 6: "H"}
    write_table(own, [["label", "name"], ["V", "Valve"], ["H", "Hose"]])
    assert "no longer lists 'P1'" in refused(project, "labels")


def test_labels_wait_for_their_text(project):
    ids = write_table(project.parent / "ids.csv", [["id", "labels"], [number(5), "Valve"]])
    assert "wait for a file" in patsynth(project, "add", ids).stdout
    patsynth(project, "add", sheet(project.parent / "pool.csv", {5: ""}), "--unlabelled")
    assert by_count(project)[5] == "Valve"


def test_decisions_find_their_patents_when_ids_and_text_are_read_otherwise(project, monkeypatch):
    add(project, "correction.csv", {1: "Valve"})
    (project / "data/input/correction.csv").unlink()
    set_params(project, {"data.documents": ["data/input/labelled.csv"]})
    old = fields.Fields.document

    def document(self, id, *others):
        found = old(self, f"EP{id[3:]}", *others)
        return type(found)(id=found.id, title=found.abstract, labels=found.labels)

    monkeypatch.setattr(fields.Fields, "document", document)
    monkeypatch.setattr(recording, "code_digest", lambda package: "later")
    assert "0 new, 1 corrected" in add(project, "last.csv", {2: "Valve"})
    found = inputs(project)
    assert {each.id: each.labels for each in found.labelled[0]} == {
        "EP000001": ("Valve",),
        "EP000002": ("Valve",),
        "EP000003": ("Valve",),
        "EP000004": ("Valve", "Pump"),
    }
    assert (len(found.labelled), found.unlabelled) == (1, [])


@pytest.mark.slow
def test_adds_at_the_same_time_all_count(project):
    files = []
    for n in (5, 6, 7):
        (project.parent / str(n)).mkdir()
        files.append(sheet(project.parent / str(n) / "same.csv", {n: "Pump"}))
    runs = [subprocess.Popen(["patsynth", "add", file], cwd=project) for file in files]
    assert [each.wait() for each in runs] == [0, 0, 0]
    assert by_count(project) == START | dict.fromkeys((5, 6, 7), "Pump")
    assert (project / "params.yaml").read_text().count("data/input/same") == 3


def test_the_export_is_a_sheet_that_starts_an_equal_project(project, tmp_path):
    add(project, "more.csv", {1: "Valve", 2: "", 5: "none"})
    patsynth(project, "labels", "export", tmp_path / "out.xlsx")
    assert by_count(init(tmp_path / "again", documents=tmp_path / "out.xlsx")) == by_count(project)
    patsynth(project, "labels", "export", tmp_path / "all.csv", "--all")
    rows = read_table(tmp_path / "all.csv")
    assert [row["labels"] for row in rows] == [*FIRST.values(), "Valve", "", "none"]
    assert {row["picked"] for row in rows} == {"supplied"}
    assert "no record" in refused(project, "labels", "export", "data/input/labelled.csv")


def test_a_damaged_or_newer_log_is_named(project):
    log = project / "data/decisions/log.jsonl"
    whole = log.read_text()
    log.write_text(whole.replace("{", "[", 1))
    assert "line 2, is damaged" in refused(project, "labels")
    log.write_text(whole.replace('"format": 1', '"format": 2'))
    assert "newer patsynth" in refused(project, "labels")
    log.write_text(whole.rstrip())
    add(project, "more.csv", {5: "Pump"})
    assert by_count(project) == START | {5: "Pump"}
