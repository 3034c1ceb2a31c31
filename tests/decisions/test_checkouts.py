"""Git and DVC go back in time, and the decisions do not."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import toy
from projects import command, init, patsynth, read_json, read_lines, write_patents
from sheets import decided, read_table, write_table

FORMAT_1 = Path(__file__).parents[1] / "stored/format_1/project"
FIRST, MORE = toy.patents(15), toy.patents(3, seed=4, prefix="m")


def commit(project, tag):
    command(project, "git", "add", "--all")
    command(project, "git", "commit", "--allow-empty", "--message", tag)
    command(project, "git", "tag", tag)


def collect_garbage(project):
    command(project, "dvc", "gc", "--workspace", "--force")


@pytest.fixture
def old_project(tmp_path):
    """As format 1 left it: DVC tracks the inputs, and `add` put a second file into the settings."""
    project = init(tmp_path / "old", "--preset", "instant")
    shutil.copytree(FORMAT_1, project, dirs_exist_ok=True)
    (project / "dvc.yaml.stored").replace(project / "dvc.yaml")
    (project / ".gitignore").write_text("/data/input\n")
    first = read_table(project / "data/input/labelled.csv")[0]
    rows = [first | {"labels": "hearing"}, first | {"id": "N1", "title": "Oar", "labels": "cane"}]
    write_table(project / "data/input/more.csv", [list(first), *(list(x.values()) for x in rows)])
    params = project / "params.yaml"
    named = "data/input/labelled.csv"
    params.write_text(params.read_text().replace(named, f"{named}\n  - data/input/more.csv"))
    return project


def test_every_label_of_a_format_1_project_arrives_in_the_log(old_project):
    rows = read_table(old_project / "data/input/labelled.csv")
    expected = {row["id"]: row["labels"] for row in rows} | {"N1": "cane"}
    expected[rows[0]["id"]] += "; hearing"
    said = patsynth(old_project, "labels").stderr
    assert "Upgraded" in said
    assert "different labels to 1 patent" in said
    (old_project / "data/input/more.csv").write_text("id,title,labels\n")
    patsynth(old_project, "labels", "export", "all.csv", "--all")
    logged = read_table(old_project / "all.csv")[: len(expected)]
    assert {row["id"]: row["labels"] for row in logged} == expected


@pytest.mark.slow
def test_a_tag_of_format_1_takes_nothing_back(old_project, tmp_path):
    project, own = old_project, old_project / "data/input/labelled.csv"
    command(project, "dvc", "add", "data/input")
    commit(project, "old")
    own.write_text(own.read_text().replace(",cane", ",chair", 1))
    edited = own.read_text()
    patsynth(
        project, "add", write_patents(tmp_path / "new.csv", [replace(MORE[0], labels=("cane",))])
    )
    commit(project, "new")
    assert "input.dvc" not in command(project, "git", "ls-files").stdout
    before = decided(project)

    command(project, "git", "checkout", "old")
    command(project, "dvc", "checkout", "--force", "data/input.dvc")
    assert own.read_text() != edited
    collect_garbage(project)
    command(project, "git", "checkout", "main")
    assert "put back" in patsynth(project, "labels").stderr
    assert (decided(project), own.read_text()) == (before, edited)
    assert (project / "data/input/new.csv").exists()


@pytest.mark.slow
def test_no_apply_checkout_or_gc_loses_a_decision(tmp_path):
    documents = write_patents(tmp_path / "labelled.csv", FIRST)
    project = init(tmp_path / "project", "--preset", "instant", documents=documents)
    experiment = ["dvc", "exp", "run", "-S", "grid.seeds=[1]", "--name"]
    command(project, *experiment, "early", "read")
    commit(project, "v1")
    patsynth(project, "add", write_patents(tmp_path / "more.csv", MORE))
    patsynth(project, "labels", "rename", "ear", "Hearing")
    by_hand = [replace(FIRST[0], labels=("ear",)), *FIRST[1:]]
    write_patents(project / "data/input/labelled.csv", by_hand)
    everyone = {each.id for each in (*FIRST, *MORE)}

    command(project, *experiment, "queued", "read", "--temp")
    # The experiments stop after reading, so DVC complains of the outputs that they lack.
    command(project, "dvc", "exp", "apply", "queued", check=False)
    assert {row["id"] for row in read_lines(project / "data/read/documents.jsonl")} == everyone
    command(project, "dvc", "exp", "apply", "early", check=False)
    assert len(read_lines(project / "data/read/documents.jsonl")) == len(FIRST)
    command(project, "git", "checkout", "--force", "v1")
    command(project, "dvc", "checkout", "--force", check=False)
    collect_garbage(project)

    command(project, "patsynth", "run")
    trained = {x["id"]: x["labels"] for x in read_json(project / "models/best/evidence.json")}
    assert (set(trained), trained[FIRST[0].id]) == (everyone, ["Hearing"])
    for name, count in {"early": len(FIRST), "v1": len(FIRST), "queued": len(everyone)}.items():
        patsynth(project, "labels", "export", tmp_path / f"{name}.csv", "--at", name)
        assert len(read_table(tmp_path / f"{name}.csv")) == count
    assert FIRST[1].title not in command(project, "git", "log", "--all", "--patch").stdout
