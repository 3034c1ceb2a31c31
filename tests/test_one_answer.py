"""One question put to the page, a sheet, `status`, the landscape and the run gets one answer."""

import gzip
import json
import random
import re
import shutil
from base64 import b64decode
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

import patsynth as api
import toy
from patsynth.project import Project
from patsynth.review import views
from patsynth.suggest.last_run import last_accuracy, quick_embedder
from patsynth.suggest.suggester import Suggester, TrainingSnapshot
from patsynth_core.storage import load_json
from projects import init, patsynth, run_stages, set_params, write_patents
from sheets import decide_in_page, page_session, read_table, type_into, write_table

HEADER = ["Publication number", "Title", "Abstract", "Family members", "Applicant", "Other number"]
LEAVES = list(toy.WORDS)


pytestmark = pytest.mark.usefixtures("one_memo")


def publications(inventions, seed=7):
    """Three rows for each invention, joined in turn by their abstract, a list, or their number."""
    rows = []
    for n, each in enumerate(toy.patents(inventions, seed=seed)):
        numbers = [f"US{9_000_000 + n}B2", f"EP{3_000_000 + n}A1", f"CN{110_000_000 + n}A"]
        texts, members = [each.abstract] * 3, ""
        if n % 3 == 1:
            texts, members = (
                [f"{each.abstract} {x}" for x in ("One", "Two", "Six")],
                "; ".join(numbers),
            )
        elif n % 3 == 2:
            numbers[0] = numbers[2].replace("A", "B")
        for number, text in zip(numbers, texts, strict=True):
            rows.append([number, each.title, text, members, "ACME", f"DE{10_000_000 + len(rows)}"])
    return rows


@pytest.fixture(scope="module")
def pristine(tmp_path_factory, toy_memo):
    folder = tmp_path_factory.mktemp("one")
    export = write_table(folder / "export.csv", [HEADER, *publications(10)])
    rows = [[x.id, x.name, x.parent] for x in toy.TAXONOMY]
    files = {
        "labels": write_table(folder / "labels.csv", [["label", "name", "parent"], *rows]),
        "documents": write_patents(folder / "labelled.csv", toy.patents(21)),
        "test": write_patents(folder / "test.csv", toy.patents(9, seed=2, prefix="t")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DVC_ROOT", str(toy_memo))
        project = init(folder / "project", "--preset", "instant", unlabelled=export, **files)
        run_stages(project)
    return project


@pytest.fixture
def project(pristine, tmp_path):
    shutil.copy(pristine.parent / "export.csv", tmp_path)
    return shutil.copytree(pristine, tmp_path / "project")


def from_elsewhere(project, command, out, *options, source="export.csv"):
    (project.parent / out).unlink(missing_ok=True)
    patsynth(
        project.parent, command, source, "--model", project / "models/best", "--out", out, *options
    )
    return project.parent / out


def landscape_families(project):
    """Each family's labels, or None where no person decided."""
    page = from_elsewhere(project, "landscape", "page.html").read_text()
    data = json.loads(gzip.decompress(b64decode(re.search(r"H4sI[\w+/=]+", page)[0])))
    return [len(each[4]) if each[6] else None for each in data["patents"]]


def test_ten_inventions_in_thirty_rows_are_ten_families_on_every_path(project):
    state = views.state(page_session(project))
    groups = load_json(project / "data/split/plan.json")["group_of"]
    assert [
        state["families"] - state["judged"],
        api.Project(project).status().undecided,
        len(landscape_families(project)),
        len(read_table(from_elsewhere(project, "predict", "review.csv", "--to-review", 30))),
        len({group for id, group in groups.items() if id[0] not in "pt"}),
    ] == [10] * 5


def test_a_sheets_decision_covers_the_family_less_members_judged_differently(project):
    numbers = [row[0] for row in publications(10)[3:6]]
    for id, label in ((numbers[0], "ear"), (numbers[1], "move")):
        patsynth(project, "add", write_table(project / "one.csv", [["id", "labels"], [id, label]]))
    rows = read_table(from_elsewhere(project, "predict", "sorted.csv"))[3:6]
    assert [x["predicted labels"] for x in rows] == ["ear", "move", "move"]
    assert {x["decided by"] for x in rows} == {"person"}
    assert api.Project(project).status().counts["ear"] == 7


def test_held_out_patents_are_never_offered_and_show_their_own_labels(project):
    tested = toy.patents(9, seed=2, prefix="t")
    twin = replace(tested[0], id="twin", title="Another title")
    write_patents(
        project.parent / "mixed.csv", [*tested, twin, *toy.patents(2, seed=9, prefix="n")]
    )
    for option in ("--to-review", "--sample"):
        offered = from_elsewhere(project, "predict", "r.csv", option, 9, source="mixed.csv")
        assert {row["id"] for row in read_table(offered)} == {"n0", "n1"}
    rows = read_table(from_elsewhere(project, "predict", "s.csv", source="mixed.csv"))
    assert [row["decided by"] for row in rows] == ["person"] * 10 + ["classifier"] * 2


def test_a_sheet_of_families_advances_the_stopping_rule(project):
    set_params(project, {"screening.recall": 0.9})
    review = from_elsewhere(project, "predict", "review.csv", "--to-review", 10)
    type_into(review, "labels", dict.fromkeys(range(1, 10), "none"))
    patsynth(project, "add", review)
    progress = api.Project(project).status().screening
    assert (progress.read, progress.left, progress.skipped, progress.may_stop) == (9, 1, 1, False)


def test_the_projects_columns_and_aliases_hold_from_another_folder(project):
    set_params(project, {"data.read.columns": {"id": "Other number"}})
    (project / "applicant_aliases.csv").write_text("spelling,applicant\nACME,Acme Group\n")
    said = patsynth(project.parent, "predict", "export.csv", "--model", project / "models/best")
    assert json.loads(said.stdout.splitlines()[0])["id"] == "DE10000000"
    assert "Acme Group" in said.stderr


def test_the_python_api_takes_texts_dicts_and_frames(project):
    patents, model = toy.patents(3, seed=9), api.load_model(project / "models/best")
    rows = [{"Publication Number": x.id, "Title": x.title, "Abstract": x.abstract} for x in patents]
    expected = model.predict(patents)
    assert model.predict(rows) == model.predict(pd.DataFrame(rows)) == expected
    texts = model.predict([*(each.text for each in patents), ""])
    assert [(x.id, x.labels) for x in texts] == [
        *((str(n + 1), x.labels) for n, x in enumerate(expected)),
        ("4", ()),
    ]
    opened = api.Project(project)
    sheet = write_table(project.parent / "one.csv", [["id", "labels"], ["US9000000B2", "move"]])
    assert "1 new" in opened.add(sheet, by="Ann")
    from_file = opened.predict(project.parent / "export.csv")
    assert [(x.labels, x.decided_by) for x in from_file[:3]] == [(("move",), "person")] * 3
    assert opened.predict(pd.read_csv(project.parent / "export.csv")) == from_file
    assert str(opened.status()) == patsynth(project, "status").stdout.rstrip()


def test_the_pages_accuracy_is_the_runs_where_inventions_repeat(tmp_path):
    rng, patents = random.Random(0), []
    for each in toy.patents(40):
        labels = toy.TAXONOMY.with_ancestors([rng.choice(LEAVES)])
        patents += (
            replace(each, id=f"{each.id}-{n}", abstract=f"{each.abstract} {'x' * n}", labels=labels)
            for n in range(3)
        )
    documents = write_patents(tmp_path / "a.csv", patents)
    project = Project(init(tmp_path / "p", "--preset", "instant", documents=documents))
    run_stages(project.folder)
    decisions = page_session(project.folder).decisions
    snapshot = TrainingSnapshot(decisions, decisions.is_open())
    page, _ = Suggester(project, snapshot, quick_embedder(project)).measure(snapshot)
    run = last_accuracy(project)
    assert page.tested == run.tested == 120
    assert page.interval[0] < run.f1 < page.interval[1] < 0.8


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_random_work_leaves_the_same_answers_on_every_path(project, seed):
    """The truth is kept beside the project: each family's latest answer, by today's label."""
    rng, rows = random.Random(seed), publications(10)
    code = {label: label for label in LEAVES}
    truth, id_column = {}, 0
    for step in range(8):
        kind = rng.choice(["import", "import", "page", "page", "rename", "reader"])
        at, label = rng.randrange(len(rows)), rng.choice(LEAVES)
        if kind == "import":
            answer = [[*HEADER, "labels"], [*rows[at], code[label]]]
            patsynth(project, "add", write_table(project.parent / "a.csv", answer), "--overwrite")
        elif kind == "page":
            at -= 2 * (at % 9 == 8 and not id_column)  # A grant is known by its application.
            decide_in_page(project, {rows[at][id_column]: (code[label],)})
        elif kind == "rename":
            patsynth(project, "labels", "rename", code[label], f"{label}{step}")
            code[label] = f"{label}{step}"
        else:
            id_column = 5 - id_column
            set_params(project, {"data.read.columns": {"id": HEADER[id_column]}})
        if kind in ("import", "page"):
            truth[at // 3] = label
        expected = Counter(code[x] for x in [*truth.values(), *LEAVES * 7])
        session, status = page_session(project), api.Project(project).status()
        in_page = {x["id"]: x["count"] for x in views.labels(session.decisions)}
        assert (
            {x: in_page[x] for x in expected} == {x: status.counts[x] for x in expected} == expected
        )
        state = views.state(session)
        assert (state["judged"], state["families"]) == (status.decided, 31)
        assert (status.decided, status.undecided) == (21 + len(truth), 10 - len(truth))
        in_sheet = read_table(from_elsewhere(project, "predict", "sorted.csv"))
        assert {n // 3 for n, x in enumerate(in_sheet) if x["decided by"] == "person"} == set(truth)
        sizes = [1 + (truth[n] != "ear") if n in truth else None for n in range(10)]
        assert landscape_families(project) == sizes
