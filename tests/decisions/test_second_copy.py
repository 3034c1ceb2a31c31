"""What a person typed outlasts git's cleaning, and a colleague's archive."""

import shutil

import pytest

from patsynth.decisions.history import History
from projects import command, init, patsynth
from sheets import by_count, inputs, number, refused, sheet

START = {1: "Pump", 2: "Pump", 3: "Valve"}
LOG = "data/decisions/log.jsonl"


@pytest.fixture
def project(tmp_path):
    return init(
        tmp_path / "ours", "--preset", "instant", documents=sheet(tmp_path / "a.csv", START)
    )


def add(project, cells, by):
    patsynth(project, "add", sheet(project.parent / "review.csv", cells), "--by", by)


def test_git_clean_loses_nothing(project):
    add(project, {1: "Valve", 4: "none"}, "Ann")
    (project / "applicant_aliases.csv").write_text("spelling,applicant\nACME,Acme\n")
    patsynth(project, "labels", "describe", "Pump", "Moves a fluid")
    before = (project / LOG).read_bytes()
    command(project, "git", "clean", "-xdf")
    assert not (project / LOG).exists()
    assert "second copy" in patsynth(project, "status").stderr
    assert (project / LOG).read_bytes() == before
    assert by_count(project) == START | {1: "Valve", 4: ""}
    assert "Acme" in (project / "applicant_aliases.csv").read_text()
    assert (project / "data/input/review.csv").exists()


@pytest.mark.parametrize("folders", [["data/decisions"], ["data/decisions", "data/input"], []])
def test_a_colleagues_log_is_joined_by_appending(project, tmp_path, folders):
    theirs = shutil.copytree(project, tmp_path / "theirs")
    add(theirs, {1: "Valve", 5: "Pump", 6: "Pump"}, "Bob")
    add(theirs, {7: "Valve"}, "Bob")
    patsynth(theirs, "labels", "undo")
    patsynth(project, "labels", "rename", "Pump", "Mover")
    patsynth(project, "labels", "add", "Hose")
    add(project, {4: "Valve", 6: "Valve"}, "Ann")
    before = (project / LOG).read_bytes()
    for _ in range(2):
        for folder in folders:
            shutil.copytree(theirs / folder, project / folder, dirs_exist_ok=True)
        patsynth(project, *(["status"] if folders else ["add", theirs / LOG]))
        valves = dict.fromkeys((1, 3, 4, 6), "Valve")
        assert by_count(project) == valves | {2: "Mover", 5: "Mover"}
    assert (project / LOG).read_bytes().startswith(before)
    assert sum(x.decision.by == "Bob" for x in History.of(project / LOG).decisions) == 3
    assert "differ on 2 patents" in patsynth(project, "status").stdout
    patents = {each.id: each for batch in inputs(project).labelled for each in batch}
    assert patents[number(5)].unasked == ("Hose",)


def test_a_clone_says_what_it_lacks_until_it_gets_the_decisions(project, tmp_path):
    command(tmp_path, "git", "clone", project, "clone")
    said = patsynth(tmp_path / "clone", "labels", check=False).stderr
    assert "lacks its decisions and 'data/input/a.csv'" in said
    folder = "data/decisions"
    shutil.copytree(project / folder, tmp_path / "clone" / folder, dirs_exist_ok=True)
    assert by_count(tmp_path / "clone") == START


def test_a_damaged_log_comes_back_as_its_message_says(project):
    (project / LOG).write_text((project / LOG).read_text().replace("{", "[", 1))
    assert "Move the file elsewhere" in refused(project, "labels")
    (project / LOG).unlink()
    assert by_count(project) == START
