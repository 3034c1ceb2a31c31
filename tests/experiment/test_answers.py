"""An LLM's answers are kept by patent, decide it everywhere, and are not paid for twice."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

import toy
from engines.servers import error, reply
from experiment.test_uses import (  # noqa: F401
    POOL,
    UNLABELLED,
    consult,
    knowing,
    label_of,
    project_using,
    querying,
    server,
    uninformative,
)
from patsynth.decisions.llm_answers import FILE
from patsynth.decisions.own_columns import DECIDED_BY, PREDICTED
from patsynth.project import Project
from patsynth.results.sort_file import count_file, open_sorting
from patsynth.results.sorter import open_sorter
from patsynth.review import listing
from patsynth.review.learner import Learner
from patsynth.review.session import Session
from patsynth_core.arrays import unit_rows
from patsynth_experiment import correction
from projects import patsynth, run_stages, set_params, write_patents

# ruff: noqa: F811


def sheet(project, *options, check=True):
    """The labels and the decider of each pool patent, by id."""
    source = write_patents(project.parent / "export.csv", UNLABELLED)
    if patsynth(project, "predict", source, "--out", "s.csv", *options, check=check).exit_code:
        return None
    with (project / "s.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return {x["id"]: (set(filter(None, x[PREDICTED].split("; "))), x[DECIDED_BY]) for x in rows}


def by_llm(rows):
    return {key: labels for key, (labels, who) in rows.items() if who == "llm"}


def test_the_correction_is_a_kernel_ridge_on_the_gaps():
    random = np.random.default_rng(0)
    vectors, scores = unit_rows(random.normal(size=(40, 5))), random.random((40, 3))
    said = random.integers(2, size=(10, 3)).astype(float)
    ridge = KernelRidge(alpha=correction.PENALTY, kernel="rbf", gamma=correction.SHARPNESS / 2)
    rows = correction.features(vectors, scores)
    expected = scores + 10 / 40 * ridge.fit(rows[:10], said - scores[:10]).predict(rows)
    found = correction.Correction.fit(vectors, scores, dict(enumerate(said)), 30).apply(
        vectors, scores
    )
    assert found == pytest.approx(expected.clip(0, 1), abs=1e-4)


@pytest.mark.parametrize("count", [0, 3, 57, 500])
def test_rounds_ask_about_so_many_new_rows_each_once(count, monkeypatch):
    monkeypatch.setattr(correction, "MOST_ROWS", 16)
    random, sent = np.random.default_rng(count), []
    vectors, scores = unit_rows(random.normal(size=(100, 5))), random.random((100, 3))

    def ask(rows):
        sent.extend(rows.tolist())
        return {row: np.ones(3) for row in rows.tolist() if row % 2}

    correction.ask_in_rounds(vectors, scores, count, ask, {0: np.zeros(3)}, 9)
    assert len(set(sent) - {0}) == len(sent) == min(count, 99)


def test_answers_decide_everywhere_teach_and_outlast_a_stop_and_a_rename(project_using, server):
    project = project_using("describe", documents=uninformative(9))
    run_stages(project)
    truth, before = {x.id: set(x.labels) for x in POOL}, sheet(project)
    server.bodies.clear()
    server.script = lambda body: knowing(body) if len(server.bodies) <= 8 else error(402)
    assert sheet(project, "--ask", 0.4, check=False) is None
    assert len(by_llm(sheet(project))) == 8
    with (project / FILE).open("a") as file:
        file.write('{"format": 1, "ent')

    server.script, server.bodies = knowing, []
    asked = sheet(project, "--ask", 0.4)
    assert (len(server.bodies), len(by_llm(asked))) == (10, 18)
    assert by_llm(asked).items() <= truth.items()
    others = truth.keys() - by_llm(asked).keys()
    wrong = [sum(rows[x][0] != truth[x] for x in others) for rows in (before, asked)]
    assert wrong[1] < wrong[0] / 2
    assert sheet(project) == asked

    sorter = open_sorter(Project(project), project / "models/best")
    families = count_file(open_sorting(sorter, str(project.parent / "export.csv"))).census.families
    assert {x.members[0].id: (set(x.labels), x.decided_by) for x in families} == asked
    learner = Learner(session := Session(Project(project), "Ann"))
    while learner.step():
        pass
    listed = listing.find(session, listing.ListRequest(who="llm"))["rows"]
    closed = toy.TAXONOMY.with_ancestors
    assert {x["id"]: set(closed(x["suggested"])) for x in listed if x["by_llm"]} == by_llm(asked)

    server.bodies.clear()
    patsynth(project, "labels", "rename", "cane", "stick")
    renamed = by_llm(sheet(project, "--ask", 0.4))
    assert renamed.keys() == by_llm(asked).keys()
    assert {x for x, labels in renamed.items() if len(labels) == 2} == {
        x for x in renamed if "move" in truth[x]
    }
    run_stages(project)
    assert by_llm(sheet(project, "--ask", 0.4)) == renamed
    assert server.bodies == []


def test_only_answers_that_a_new_label_may_affect_are_asked_for_again(
    project_using, server, monkeypatch
):
    monkeypatch.setattr("patsynth.decisions.llm_asker.NEAREST_LABELS", 1)
    project = project_using("label", "--label-budget", 30)
    consult(project)
    first, server.bodies = list(map(label_of, server.bodies)), []
    patsynth(project, "labels", "rename", "ear", "hearing")
    consult(project)
    assert server.bodies == []
    patsynth(project, "labels", "add", "Scooters", "--parent", "move")
    said = consult(project).stderr
    assert sorted(map(label_of, server.bodies)) == sorted(x for x in first if x != "ear")
    assert f"may affect {len(server.bodies)} of 30" in said


def test_answers_that_hurt_decide_nothing(project_using, server):
    wrong = {"chair": "ear", "ear": "cane", "cane": "ear"}
    server.script = lambda body: reply(json.dumps({"labels": [wrong[label_of(body)]]}))
    project = project_using("describe", test=toy.patents(90, seed=2, prefix="t"))
    set_params(project, {"llm.uses": []})
    run_stages(project)
    before = sheet(project)
    assert by_llm(sheet(project, "--ask", 0.25))
    set_params(project, {"llm.uses": ["ask"]})
    assert run_stages(project)["uses"]["ask"]["verdict"] == "hurt"
    server.bodies.clear()
    assert sheet(project) == sheet(project, "--ask", 0.5) == before
    assert server.bodies == []


@pytest.mark.parametrize("is_right", [True, False])
def test_supplied_labels_decide_only_where_they_beat_the_classifier(
    toy_project, tmp_path, is_right
):
    # Their texts say nothing, so only the supplied labels can be right about them.
    test = [replace(x, id=f"t{x.id}") for x in uninformative(60)]
    said = test if is_right else [replace(x, labels=("ear",)) for x in test]
    path = write_patents(tmp_path / "said.csv", [*said, *POOL[:10]])
    project = toy_project("--model-labelled", path, unlabelled=UNLABELLED, test=test)
    run_stages(project)
    assert by_llm(sheet(project)) == {x.id: set(x.labels) for x in POOL[: 10 * is_right]}
