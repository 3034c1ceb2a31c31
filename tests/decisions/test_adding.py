import re
import shutil
import subprocess

import pytest

from patsynth_readers import fields
from projects import init, patsynth, set_params
from sheets import (
    by_count,
    decide_in_page,
    inputs,
    number,
    read_table,
    refused,
    sheet,
    workbook,
    write_table,
)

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
    assert "2 new, 1 corrected, 0 withdrawn, 1 unchanged" in said
    assert f"{number(1)}: Pump -> Valve" in said
    assert "keeping their labels: 1 patent" in said
    assert by_count(project) == START | {1: "Valve", 5: "", 6: "Pump"}
    batches = [[each.id for each in batch] for batch in inputs(project).labelled]
    assert batches == [list(map(number, range(1, 5))), [number(5), number(6)]]
    assert {each.id for each in inputs(project).unlabelled} == {number(7)}


def test_the_empty_cells_of_a_fresh_export_withdraw_nothing_unless_told_to(project):
    export = {1: "", 2: "", 3: "", 8: "Valve"}
    assert "keeping their labels: 3 patents" in add(project, "export.csv", export)
    assert by_count(project) == START | {8: "Valve"}
    assert "3 withdrawn, 1 unchanged" in add(project, "export.csv", export, "--withdraw")
    assert by_count(project) == {4: "Pump;Valve", 8: "Valve"}


def pumps(given, rows=range(11, 31)):
    return {n: "Pump" * (n in given) for n in rows}


@pytest.mark.parametrize(
    ("name", "given"),
    [("ours.csv", range(21, 24)), ("theirs.csv", range(15, 26)), ("theirs.csv", range(11, 20))],
    ids=["other rows", "overlapping rows", "nearly all rows"],
)
def test_a_colleagues_copy_withdraws_nothing(project, name, given):
    add(project, "ours.csv", pumps(range(11, 21)))
    assert "0 withdrawn" in add(project, name, pumps(given))
    assert "0 withdrawn" in add(project, "ours.csv", pumps([*range(11, 21), 30]))
    assert by_count(project) == START | dict.fromkeys([*range(11, 21), *given, 30], "Pump")


@pytest.mark.parametrize("name", ["ours.csv", "ours final.xlsx"])
def test_adding_a_file_again_changes_nothing_unless_it_is_to_overwrite(project, name):
    add(project, "ours.csv", pumps(range(11, 15)))
    add(project, "correction.csv", {11: "Valve", 12: ""}, "--withdraw")
    corrected = by_count(project)
    said = add(project, name, pumps(range(11, 15)))
    assert "0 new, 0 corrected" in said
    assert f"{number(11)}: Pump here, and now Valve" in said
    assert by_count(project) == corrected
    assert "1 new, 0 corrected" in add(project, name, pumps(range(11, 16)))
    add(project, name, pumps(range(11, 16)), "--overwrite")
    assert by_count(project) == START | dict.fromkeys(range(11, 16), "Pump")


def test_a_row_that_agreed_with_the_page_is_stale_once_that_is_corrected(project):
    patsynth(project, "add", sheet(project.parent / "pool.csv", {5: ""}), "--unlabelled")
    decide_in_page(project, {number(5): ("Pump",)})
    add(project, "ours.csv", {5: "Pump"})
    decide_in_page(project, {number(5): ("Valve",)})
    add(project, "ours.csv", {5: "Pump"})
    assert by_count(project)[5] == "Valve"


def test_with_negatives_an_empty_cell_is_none_only_for_an_undecided_patent(tmp_path):
    project = init(tmp_path / "p", "--negatives", documents=sheet(tmp_path / "a.csv", FIRST))
    add(project, "theirs.csv", {1: "", 2: "Pump", 3: "Valve", 5: "", 6: "?"})
    assert by_count(project) == START | {5: ""}


def test_a_question_mark_withdraws_only_when_told_to(project):
    add(project, "unsure.csv", FIRST | {1: "?"})
    assert by_count(project) == START
    add(project, "unsure.csv", FIRST | {1: "?"}, "--withdraw")
    assert 1 not in by_count(project)


def test_where_two_people_differ_the_later_stands_and_add_lists_it(project):
    add(project, "ann.csv", {5: "Pump", 6: "Pump"}, "--by", "Ann")
    add(project, "fix.csv", {6: "Valve"}, "--by", "Ann")
    said = add(project, "bob.csv", {5: "Valve", 6: "Pump"}, "--by", "Bob")
    assert f"{number(5)} (Ann: Pump, Bob: Valve)" in said
    assert f"{number(6)} (Ann: Valve, Bob: Pump)" in said
    assert by_count(project) == START | {5: "Valve", 6: "Valve"}
    assert "differ on 2 patents" in patsynth(project, "status").stdout


def test_undo_takes_back_imports_and_edits_one_by_one(project):
    before = (project / "params.yaml").read_text()
    add(project, "wrong.csv", {1: "Valve", 5: "Hose", 6: ""})
    add(project, "wrong.csv", {1: "Valve", 5: "Hose", 6: ""})
    patsynth(project, "labels", "merge", "Pump", "Valve")
    assert "edit of 'Pump'" in patsynth(project, "labels", "undo").stdout
    assert by_count(project) == START | {1: "Valve", 5: "Hose"}
    assert "import of wrong.csv" in patsynth(project, "labels", "undo").stdout
    assert (by_count(project), inputs(project).unlabelled) == (START, [])
    assert inputs(project).taxonomy.ids == ("Pump", "Valve")
    assert (project / "params.yaml").read_text() == before
    assert "no import or edit" in refused(project, "labels", "undo")
    assert "1 new, 1 corrected" in add(project, "wrong.csv", {1: "Valve", 5: "Hose", 6: ""})


def test_a_later_decision_follows_an_undone_rename(project):
    patsynth(project, "labels", "rename", "Pump", "Mover")
    decide_in_page(project, {number(3): ("Mover",)})
    patsynth(project, "labels", "undo")
    assert by_count(project) == START | {3: "Pump"}


def test_a_slip_leaves_the_taxonomy_with_its_correction(project):
    said = add(project, "more.csv", {5: "Valves"})
    assert "New to the taxonomy: 'Valves'" in said
    assert "patsynth labels merge Valves Valve" in said
    add(project, "more.csv", {5: "Valve"})
    assert inputs(project).taxonomy.ids == ("Pump", "Valve")


def test_a_hand_edit_changes_only_the_cells_that_were_typed(project):
    add(project, "correction.csv", {1: "Valve"})
    sheet(project / "data/input/labelled.csv", {1: "Pump", 2: "Valve", 4: "", 9: "Pump"})
    assert "1 new, 1 corrected, 0 withdrawn" in patsynth(project, "labels").stderr
    assert by_count(project) == START | {1: "Valve", 2: "Valve", 9: "Pump"}
    sheet(project / "data/input/labelled.csv", FIRST)
    assert by_count(project) == START | {1: "Valve", 9: "Pump"}


def test_moving_rows_between_the_inputs_changes_nothing(project):
    add(project, "more.csv", {5: "Pump"})
    add(project, "correction.csv", {1: "Valve"})
    sheet(project / "data/input/labelled.csv", {3: "Valve", 4: "Valve; Pump"})
    sheet(project / "data/input/more.csv", {5: "Pump", 1: "Pump", 2: "Pump"})
    assert by_count(project) == START | {1: "Valve", 5: "Pump"}


def test_labels_that_are_typed_into_the_pool_count_and_those_it_came_with_do_not(tmp_path):
    pool = sheet(tmp_path / "pool.csv", {5: "", 6: "Pump", 7: ""})
    project = init(tmp_path / "p", documents=sheet(tmp_path / "a.csv", FIRST), unlabelled=pool)
    sheet(project / "data/input/pool.csv", {5: "Valve", 6: "Pump", 7: "Valev"})
    assert "Did you mean 'Valve'" in patsynth(project, "labels").stderr
    sheet(project / "data/input/pool.csv", {5: "Valve", 6: "Pump", 7: "Valve"})
    assert by_count(project) == START | {5: "Valve", 7: "Valve"}


SPRING, AUTUMN = {11: "Pump", 12: "Valve"}, {21: "", 22: "", 23: "Pump"}


@pytest.mark.parametrize(
    "change", [{}, {"data.read.columns": {"title": "abstract"}}, {"data.read.sheet": "Autumn"}]
)
def test_two_tabs_keep_their_own_labels_under_any_setting(project, change):
    book = workbook(project.parent / "tabs.xlsx", Spring=SPRING, Autumn=AUTUMN)
    for tab in ("Spring", "Autumn"):
        patsynth(project, "add", book, "--sheet", tab)
    set_params(project, change)
    assert by_count(project) == START | SPRING | {23: "Pump"}
    workbook(project / "data/input/tabs.xlsx", Spring=SPRING | {13: "Pump"}, Autumn=AUTUMN)
    assert by_count(project) == START | SPRING | {13: "Pump", 23: "Pump"}
    assert {each.id for each in inputs(project).unlabelled} == {number(21), number(22)}


def test_naming_another_tab_in_the_settings_adds_it_and_moves_no_label(tmp_path):
    book = workbook(tmp_path / "tabs.xlsx", Spring=SPRING, Autumn=AUTUMN)
    project = init(tmp_path / "p", "--sheet", "Spring", documents=book)
    set_params(project, {"data.read.sheet": "Autumn"})
    assert by_count(project) == SPRING | {23: "Pump"}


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
    assert [row["labels"] for row in rows] == [*FIRST.values(), "Valve", "none"]
    assert {row["picked"] for row in rows} == {"supplied"}
    assert "no record" in refused(project, "labels", "export", "data/input/labelled.csv")


def test_an_export_says_how_each_patent_was_picked_and_what_was_not_asked(project, tmp_path):
    patsynth(project, "add", sheet(tmp_path / "pool.csv", {5: ""}), "--unlabelled")
    patsynth(project, "labels", "add", "Hose")
    decide_in_page(project, {number(5): ("Hose",)}, picked="doubt")
    patsynth(project, "labels", "export", tmp_path / "out.csv")
    again = init(tmp_path / "again", documents=tmp_path / "out.csv")
    found = [(x.is_fair, x.unasked) for x in inputs(again).labelled[0]]
    assert found == [(True, ("Hose",))] * 4 + [(False, ())]
    patsynth(again, "labels", "confirm", "Hose")
    assert not any(each.unasked for each in inputs(again).labelled[0])


def test_a_file_can_be_declared_a_random_sample(project, tmp_path):
    add(project, "drawn.csv", {1: "Pump", 5: "none"}, "--random")
    picked = {x.id: x.picked for batch in inputs(project).labelled for x in batch}
    assert [id for id, how in picked.items() if how == "random"] == [number(1), number(5)]
    drawn = init(tmp_path / "drawn", "--random", documents=tmp_path / "drawn.csv")
    assert {each.picked for each in inputs(drawn).labelled[0]} == {"random"}


def test_a_sheet_of_only_a_new_label_adds_it_to_the_others(project):
    patsynth(project, "labels", "add", "Hose")
    for cells in ({1: "Hose", 3: "no"}, {1: "Hose", 3: "no", 2: "Hose"}):
        add(project, "hoses.csv", cells)
    patsynth(project, "labels", "confirm", "Hose")
    assert "0 corrected" in add(project, "hoses.csv", {1: "Hose", 2: "Hose", 3: "no"})
    assert by_count(project) == START | {1: "Hose;Pump", 2: "Hose;Pump"}


def test_a_damaged_or_newer_log_is_named(project):
    log = project / "data/decisions/log.jsonl"
    whole = log.read_text()
    log.write_text(whole.replace("{", "[", 1))
    assert "line 2, is damaged" in refused(project, "labels")
    log.write_text(whole.replace('"format": 2', '"format": 9'))
    assert "newer patsynth" in refused(project, "labels")
    log.write_text(whole.rstrip())
    add(project, "more.csv", {5: "Pump"})
    assert by_count(project) == START | {5: "Pump"}
