"""Two machines decide at once in a synced folder. Two folders stand for them."""

import shutil

import pytest

from patsynth.decisions.history import History
from patsynth.decisions.log import login_name
from projects import init, patsynth
from sheets import by_count, decide_in_page, number, sheet

START = {1: "Pump", 2: "Pump", 3: "Valve"}
LOG = "data/decisions/log.jsonl"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


class Sync:
    """Passes on each file that changed on one side. If it changed on both, `winner` has it."""

    def __init__(self, tmp_path):
        self.winner = init(tmp_path / "ann", documents=sheet(tmp_path / "a.csv", START))
        self.loser = shutil.copytree(self.winner, tmp_path / "bob")
        self.last = contents(self.winner)

    def __call__(self, how):
        won, lost = contents(self.winner), contents(self.loser)
        merged = {}
        for name in {*won, *lost}:
            before, first, second = (each.get(name) for each in (self.last, won, lost))
            merged[name] = second if first == before else first
            if how == "conflicted copy" and second not in (before, first) and first != before:
                merged[name.with_stem(f"{name.stem} (conflicted copy)")] = second
            if how == "whole folder":
                merged[name] = first or second
        for folder, own in ((self.winner, won), (self.loser, lost)):
            for name, content in merged.items():
                if content != own.get(name) and not (how == "not .git" and ".git" in name.parts):
                    (folder / name).unlink(missing_ok=True)
                    if content is not None:
                        (folder / name).parent.mkdir(parents=True, exist_ok=True)
                        (folder / name).write_bytes(content)
        self.last = merged


def add(project, cells, by):
    patsynth(project, "add", sheet(project.parent / "review.csv", cells), "--by", by)


@pytest.mark.parametrize("how", ["conflicted copy", "overwritten", "whole folder", "not .git"])
def test_no_decision_is_lost(tmp_path, how):
    sync = Sync(tmp_path)
    ann, bob = sync.winner, sync.loser
    decide_in_page(bob, {number(2): ("Valve",)})
    shutil.copytree(bob, ann, dirs_exist_ok=True)
    sync.last = contents(ann)
    add(ann, {4: "Valve", 6: "Valve"}, "Ann")
    add(bob, {5: "Pump", 6: "Pump"}, "Bob")
    add(bob, {7: "Pump"}, "Bob")
    patsynth(bob, "labels", "undo")
    decide_in_page(bob, {number(1): ("Valve",)})
    expected = {1: "Valve", 2: "Valve", 3: "Valve", 4: "Valve", 5: "Pump", 6: "Pump"}
    sync(how)
    assert by_count(bob) == expected
    sync(how)
    assert by_count(ann) == expected
    # Both called their sheet review.csv. Neither of the two may come back as an edit.
    decide_in_page(ann, {number(5): ("Valve",), number(4): ("Pump",)})
    for _ in range(2):
        sync(how)
        assert by_count(ann) == by_count(bob) == expected | {4: "Pump", 5: "Valve"}
    assert not any(each.decision.by == login_name() for each in History.of(ann / LOG).decisions[3:])


def test_both_machines_end_with_one_log(tmp_path):
    sync = Sync(tmp_path)
    ann, bob = sync.winner, sync.loser
    decide_in_page(ann, {number(1): ("Valve",)})
    patsynth(bob, "labels", "add", "Hose")
    decide_in_page(bob, {number(2): ("Hose",)})
    for _ in range(2):
        sync("overwritten")
        assert by_count(ann) == by_count(bob) == {1: "Valve", 2: "Hose", 3: "Valve"}
    assert (ann / LOG).read_bytes() == (bob / LOG).read_bytes()
    sync("overwritten")
    assert patsynth(ann, "labels").stderr == patsynth(bob, "labels").stderr == ""


def test_a_conflicted_copy_alone_is_enough_and_a_damaged_one_is_named(tmp_path):
    sync = Sync(tmp_path)
    ann, bob = sync.winner, sync.loser
    decide_in_page(bob, {number(2): ("Valve",)})
    shutil.copy(bob / LOG, ann / "data/decisions/log-LAPTOP.jsonl")
    (ann / "data/decisions/log 2.jsonl").write_text("[\n")
    said = patsynth(ann, "labels").stderr
    assert "log-LAPTOP.jsonl was joined to the log, which adds 1 decision" in said
    assert "log 2.jsonl cannot be read" in said
    assert by_count(ann) == START | {2: "Valve"}


def test_a_project_that_was_moved_still_has_its_second_copy(tmp_path):
    project = Sync(tmp_path).winner
    decide_in_page(project, {number(2): ("Valve",)})
    before, moved = (project / LOG).read_bytes(), project.rename(tmp_path / "moved")
    (moved / LOG).unlink()
    assert by_count(moved) == START | {2: "Valve"}
    assert (moved / LOG).read_bytes() == before
