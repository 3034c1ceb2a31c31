import csv
import json
from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest

import patsynth as api
import toy
from patsynth.project.params import load_params
from projects import init, patsynth, read_lines, run_stages, write_patents

HEADER = ["Publication number", "Title", "Abstract", "Publication date", "Applicant", "status"]
NEW = toy.patents(12, seed=5)
ROWS = [
    [f"US{9_000_000 + n}", each.title, each.abstract, f"{2019 + n % 2}-03-01", "ACME", "-5"]
    for n, each in enumerate(NEW)
]
ROWS[0][1] = "=1+1"
ROWS += [ROWS[1], ["US8000000", "", "", "", "", "@home"]]
ROWS += [["US8000001", "Drill bit for oil wells", "A casing is cemented in place.", "", "", ""]]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    documents = write_patents(folder / "labelled.csv", toy.patents(45))
    project = init(folder / "project", "--preset", "instant", documents=documents)
    run_stages(project)
    with (project / "export.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([HEADER, *ROWS])
    return project


def table(path):
    if path.suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).active.values]
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_json_lines_go_to_standard_output_and_the_landscape_to_standard_error(project):
    result = patsynth(project, "predict", "export.csv")
    predictions = [json.loads(line) for line in result.stdout.splitlines()]
    assert [each["id"] for each in predictions] == [row[0] for row in ROWS]
    right = [
        set(got["labels"]) == set(each.labels) for got, each in zip(predictions, NEW, strict=False)
    ]
    assert sum(right) >= 10
    assert set(predictions[0]["scores"]) == set(toy.TAXONOMY.ids)
    assert predictions[-1]["off_topic"]
    for expected in ("15 rows", "1 no text", "2019", "2020", "ACME"):
        assert expected in result.stderr


@pytest.mark.parametrize("name", ["sorted.csv", "sorted.xlsx"])
def test_a_spreadsheet_keeps_every_row_and_column_and_holds_no_formula(project, name):
    patsynth(project, "predict", "export.csv", "--out", name)
    header, *rows = table(project / name)
    assert header[:8] == [*HEADER, "predicted labels", "scores"]
    guard = "'" if name.endswith(".csv") else ""
    expected = [[guard * cell.startswith(("=", "@")) + cell for cell in row] for row in ROWS]
    assert [[cell or "" for cell in row[:6]] for row in rows] == expected
    assert [row[header.index("status (2)")] for row in rows[-2:]] == ["no text", "off topic"]
    assert rows[1][header.index("closest patent")] in {each.id for each in toy.patents(45)}
    if name.endswith(".xlsx"):
        assert openpyxl.load_workbook(project / name).active["B2"].data_type == "s"


def test_dates_and_numbers_stay_typed_in_xlsx(project):
    book = openpyxl.Workbook()
    for row in (["Title", "Filed", "Cited"], [NEW[0].abstract, datetime(2020, 1, 2), 7]):
        book.active.append(row)
    book.save(project / "typed.xlsx")
    patsynth(project, "predict", "typed.xlsx", "--out", "typed-sorted.xlsx")
    assert table(project / "typed-sorted.xlsx")[1][1:3] == [datetime(2020, 1, 2), 7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export.csv", "--out", "export.csv"], "would overwrite"),
        (["export.csv", "--out", "sorted.pdf"], ".jsonl, .csv or .xlsx"),
        (["export.csv", "--model", "nowhere"], "no model in nowhere"),
        (["nothing.csv"], "nothing.csv"),
    ],
)
def test_mistakes_are_explained(project, arguments, message):
    result = patsynth(project, "predict", *arguments, check=False)
    assert result.exit_code == 1
    assert message in result.stderr


def test_reviewed_patents_go_back_in(project, tmp_path):
    mixed = [replace(each, id=f"n{each.id}", labels=()) for each in (*NEW, *toy.patents(5))]
    write_patents(project / "mixed.csv", mixed)
    patsynth(project, "predict", "mixed.csv", "--to-review", "30", "--out", "all.jsonl")
    assert 6 <= len(read_lines(project / "all.jsonl")) <= len(NEW)

    sheet = tmp_path / "review.xlsx"
    patsynth(project, "predict", "export.csv", "--to-review", "3", "--out", sheet)
    second = init(tmp_path / "second", documents=project.parent / "labelled.csv")
    assert "no new labels" in patsynth(second, "add", sheet, check=False).stderr
    book = openpyxl.load_workbook(sheet)
    assert (book.active.max_row, book.active["D1"].value) == (4, "labels")
    book.active["D2"], book.active["D3"] = "Ear", "chair; move"
    book.save(sheet)
    assert "47 labelled and 1 unlabelled" in patsynth(second, "add", sheet).stdout
    assert load_params(second / "params.yaml").data.documents[-1] == "data/input/review.xlsx"


def test_the_python_api(project):
    documents = api.read_documents(write_patents(project / "api.csv", toy.patents(30, seed=8)))
    predictions = api.load_model(project / "models/best").predict(documents)
    nothing = [replace(each, labels=()) for each in reversed(predictions)]
    comparison = api.compare(documents, nothing, predictions)
    assert comparison.verdict == "helped"
    assert comparison.gain > 0.9
    with pytest.raises(api.PatsynthError, match="no prediction for 1"):
        api.compare(documents, nothing[1:], predictions)


def test_sorting_a_sorted_sheet_replaces_the_earlier_columns(project):
    patsynth(project, "predict", "export.csv", "--out", "once.csv")
    patsynth(project, "predict", "once.csv", "--out", "twice.csv")
    assert table(project / "twice.csv") == table(project / "once.csv")
