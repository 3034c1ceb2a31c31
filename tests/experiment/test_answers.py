"""An LLM's answers are kept by patent, decide it everywhere, and are not paid for twice."""

import csv
import json
import subprocess
import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.kernel_ridge import KernelRidge

import toy
from browser import new_page, reviewing
from engines.servers import error, reply
from experiment.test_uses import (  # noqa: F401
    POOL,
    UNLABELLED,
    consult,
    knowing,
    label_of,
    patents_sent,
    project_using,
    querying,
    server,
    uninformative,
)
from patsynth.decisions.llm_answers import FILE
from patsynth.decisions.own_columns import DECIDED_BY, PREDICTED
from patsynth.project import Project
from patsynth.results.counts import CERTAIN, corrected_total
from patsynth.results.fair_sample import FairSample
from patsynth.results.sample_errors import sample_errors
from patsynth.results.sort_file import count_file, open_sorting
from patsynth.results.sorter import open_sorter
from patsynth.review import listing
from patsynth.review.learner import Learner
from patsynth.review.session import Session
from patsynth_core.arrays import unit_rows
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_experiment import correction
from patsynth_experiment.asking import choose_blend
from projects import command, patsynth, run_stages, set_params, write_patents
from releases.publishing import contents, finish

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


def in_page(project):
    """Like `sheet`, for the undecided patents of the review page."""
    learner = Learner(session := Session(Project(project), "Ann"))
    while learner.step():
        pass
    closed = session.decisions.taxonomy.with_ancestors
    return {
        x["id"]: (set(closed(x["suggested"])), who)
        for who in ("llm", "classifier")
        for x in listing.find(session, listing.ListRequest(who=who))["rows"]
    }


@pytest.fixture
def weak(project_using, server):
    """A finished project whose classifier has much to learn, and whose LLM is not asked yet."""
    project = project_using("ask", documents=uninformative(9))
    set_params(project, {"llm.uses": [], "data.max_unlabelled": 20})
    run_stages(project)
    return project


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
    set_params(project, {"data.max_unlabelled": 20, "generators.server.concurrency": 1})
    run_stages(project)
    truth, before = {x.id: set(x.labels) for x in POOL}, sheet(project)
    server.bodies.clear()
    server.script = lambda body: knowing(body) if len(server.bodies) <= 6 else error(402)
    assert sheet(project, "--ask", 0.4, check=False) is None
    assert len(by_llm(sheet(project))) == 6
    with (project / FILE).open("a") as file:
        file.write('{"format": 1, "ent')

    server.script, server.bodies = knowing, []
    asked = sheet(project, "--ask", 0.4)
    assert (len(server.bodies), len(by_llm(asked))) == (12, 18)
    assert by_llm(asked).items() <= truth.items()
    others = truth.keys() - by_llm(asked).keys()
    wrong = [sum(rows[x][0] != truth[x] for x in others) for rows in (before, asked)]
    assert wrong[1] < wrong[0] / 2
    assert sheet(project) == asked

    sorter = open_sorter(Project(project), project / "models/best")
    families = count_file(open_sorting(sorter, str(project.parent / "export.csv"))).census.families
    assert {x.members[0].id: (set(x.labels), x.decided_by) for x in families} == asked
    assert in_page(project) == asked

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

    patsynth(project, "labels", "merge", "chair", "stick")
    merged = {x: {"stick" if y == "chair" else y for y in labels} for x, labels in renamed.items()}
    assert by_llm(sheet(project, "--ask", 0.4)) == by_llm(in_page(project)) == merged != renamed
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


@pytest.mark.parametrize(("wrong", "is_blended"), [(0, False), (0.15, True), (0.5, False)])
def test_a_blend_must_beat_both_the_answers_and_the_classifier(wrong, is_blended):
    random = np.random.default_rng(0)
    scores = random.beta(0.5, 1, size=(1, 300, 5))
    truth = random.random((300, 5)) < scores[0]
    said = truth ^ (random.random(truth.shape) < wrong)
    blend = choose_blend(truth, said, scores, np.arange(300), "micro_f1")
    assert (blend != correction.Blend()) == is_blended


@pytest.mark.slow
def test_validation_chooses_a_blend_that_overrules_an_llms_habit(project_using, server):
    # The LLM also calls every patent a hearing aid, and only it can tell chairs from canes.
    server.script = lambda body: reply(json.dumps({"labels": [label_of(body), "ear"]}))
    swapped = {"chair": ("move", "cane"), "cane": ("move", "chair"), "ear": ("ear",)}
    mixed = [
        replace(x, labels=swapped[x.labels[-1]]) if n % 2 else x
        for n, x in enumerate(toy.patents(12))
    ]
    project = project_using("ask", documents=mixed, validation=toy.patents(60, seed=1, prefix="v"))
    run_stages(project)
    answered = by_llm(rows := sheet(project, "--ask", 1))
    assert answered == {x.id: set(x.labels) for x in POOL}
    assert in_page(project) == rows
    assert "blended" in (project / "report/index.html").read_text()


@pytest.mark.parametrize("llm", ["measured", "another"])
def test_answers_narrow_the_totals_only_if_the_sample_has_them_too(llm):
    """The LLM misses a third of the label's patents, and is asked about the doubtful half."""
    random, taxonomy = np.random.default_rng(0), Taxonomy([Label("a", "A")])
    sorter = SimpleNamespace(
        taxonomy=taxonomy, model=SimpleNamespace(taxonomy=taxonomy, labels=["a"])
    )
    found = []
    for _ in range(100):
        scores = random.uniform(0.01, 0.6, size=(700, 1))
        truth = random.random((700, 1)) < 1.5 * scores
        said = (truth & (random.random((700, 1)) < 2 / 3)).astype(float)
        doubts, errors = correction.doubts_of(scores), np.tile(truth - scores, 2)
        gaps = (said - scores)[:200]
        sample = FairSample(200, errors[:200], llm="measured", gaps=gaps, doubts=doubts[:200])
        chances = (scores[200:] * CERTAIN).round().astype(np.uint16)
        answers = {
            row: SimpleNamespace(model=llm, row=lambda _, own=said[200 + row]: own)
            for row in np.argsort(-doubts[200:])[:250].tolist()
        }
        moved, corrected = sample_errors(sorter, sample, chances, answers)
        totals = [corrected_total(chances[:, 0], x) for x in (errors[:200, 0], corrected["a"])]
        found.append(np.array(totals) - truth[200:].sum())
        assert (np.sign(moved - chances.astype(int)) == 2 * said[200:] - 1)[list(answers)].all()
    before, after = np.swapaxes(found, 0, 1)
    assert np.mean((after[:, 1] <= 0) & (after[:, 2] >= 0)) >= 0.9
    if llm == "measured":
        assert abs(after[:, 0].mean()) < 5
        assert after[:, 0].std() < 0.95 * before[:, 0].std()
    else:
        assert (after == before).all()


@pytest.mark.slow
def test_a_measured_llms_answers_bring_the_estimates_nearer_the_truth(project_using):
    project = project_using("ask", documents=uninformative(9))
    run_stages(project)
    source = write_patents(project.parent / "ears.csv", UNLABELLED[2::3])

    def estimate():
        sorter = open_sorter(Project(project), project / "models/best")
        return count_file(open_sorting(sorter, str(source))).census.totals["ear"].estimate

    before = estimate()
    patsynth(project, "predict", source, "--ask", 1, "--out", "s.csv")
    assert before < 10 < estimate() <= 15


@pytest.mark.slow
def test_where_and_since_narrow_what_is_asked_and_an_edit_is_priced_first(
    weak, server, monkeypatch
):
    monkeypatch.setattr("patsynth.decisions.llm_asker.NEAREST_LABELS", 1)
    wheels = {x.id for x in POOL if "wheel" in x.text.replace(".", " ").split()}
    assert set(by_llm(sheet(weak, "--ask", 1, "--where", "wheel"))) == wheels
    assert set(patents_sent(server, POOL)) == wheels

    old = write_patents(weak.parent / "old.csv", UNLABELLED[:30])
    patsynth(weak, "predict", old, "--out", "delivered.csv")
    delivered, server.bodies = sheet(weak), []
    later = sheet(weak, "--ask", 1, "--since", "delivered.csv")
    assert set(patents_sent(server, POOL)) == {x.id for x in POOL[30:]} - wheels
    assert all(later[x.id] == delivered[x.id] for x in POOL[:30])

    sheet(weak, "--ask", 1)
    set_params(weak, {"generators.server.prompt_price_per_million": 10})
    patsynth(weak, "labels", "describe", "ear", "Devices that amplify sound.")
    server.bodies.clear()
    said = patsynth(weak, "predict", weak.parent / "export.csv", "--ask", 1).stderr
    assert list(map(label_of, server.bodies)) == ["ear"] * 15
    assert (
        said.index("may affect 15 of 45")
        < said.index("costing at most")
        < said.index("new replies")
    )


@pytest.mark.slow
@pytest.mark.parametrize("answered", [8, 10])
def test_no_reply_is_paid_twice_after_a_kill_between_rounds_or_within_one(weak, server, answered):
    set_params(weak, {"generators.server.concurrency": 1})
    source, reached = write_patents(weak.parent / "export.csv", UNLABELLED), threading.Event()
    with subprocess.Popen(["patsynth", "predict", source, "--ask", "0.4"], cwd=weak) as process:

        def script(body):
            if len(server.bodies) > answered:
                process.kill()
                reached.set()
            return knowing(body)

        server.script = script
    assert reached.is_set()
    paid, server.script = patents_sent(server, POOL)[:answered], knowing
    assert set(by_llm(sheet(weak))) == set(paid[:8])
    server.bodies.clear()
    assert set(by_llm(sheet(weak, "--ask", 0.4))) == {*paid, *patents_sent(server, POOL)}
    assert len(server.bodies) == 18 - answered


@pytest.mark.slow
def test_a_release_holds_no_answer_and_its_pulled_model_learns_from_new_ones(
    weak, server, tmp_path, monkeypatch
):
    def wrong_of(rows):
        return sum(rows[x.id][0] != set(x.labels) for x in POOL if rows[x.id][1] != "llm")

    before = sheet(weak)
    assert wrong_of(sheet(weak, "--ask", 0.4)) < wrong_of(before) / 4
    command(finish(weak), "dvc", "remote", "add", "--default", "storage", tmp_path / "remote")
    patsynth(weak, "release", "v1.0.0", "--licence", "cc-by-4.0")
    command(weak, "dvc", "push", "--all-tags")
    in_git = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=weak
    )
    published = b"".join([in_git, *contents(tmp_path / "remote").values()])
    assert not any(x.abstract.encode() in published for x in POOL)

    monkeypatch.setenv("PATSYNTH_CACHE", str(tmp_path / "cache"))
    (reader := tmp_path / "reader").mkdir()
    patsynth(reader, "pull", weak, "--out", "pulled")
    plain = sheet(reader, "--model", "pulled")
    assert not by_llm(plain)
    for sent in (18, 0):
        server.bodies.clear()
        rows = sheet(reader, "--model", "pulled", "--ask", 0.4, "--url", server.url, "--llm", "x")
        assert (len(server.bodies), len(by_llm(rows))) == (sent, 18)
        assert wrong_of(rows) < wrong_of(plain) / 4


@pytest.mark.slow
def test_the_page_and_the_landscape_name_and_filter_the_llms_patents(weak, browser):
    answered = by_llm(sheet(weak, "--ask", 0.4))
    with reviewing(weak) as (_, url), new_page(browser) as page:
        page.goto(url)
        page.click("nav >> text=List")
        page.select_option("[name=who]", label="Labelled by the LLM")
        expect(page.locator("#rows").get_by_text("Labelled by the LLM")).to_have_count(
            18, timeout=60_000
        )
        expect(page.locator("#rows").get_by_text("Suggested")).to_have_count(0)
    patsynth(weak, "landscape", weak.parent / "export.csv")
    with new_page(browser, offline=True) as page:
        page.goto((weak / "landscape.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        expect(page.locator("#method")).to_contain_text("Model-labelled by the LLM: 18")
        page.locator("#outline tr", has_text="Hearing aids").locator("button").last.click()
        page.fill("#search", "LLM")
        listed = page.locator("#rows details:has(b)")
        expect(listed).to_have_count(sum("ear" in each for each in answered.values()))


@pytest.mark.slow
@pytest.mark.parametrize("sets", [{}, {"validation": None, "test": None}])
def test_too_few_answers_to_choose_a_blend_replace_the_classifiers(project_using, sets):
    project = project_using("ask", documents=toy.patents(30), **sets)
    set_params(project, {"llm.ask_patents": 3})
    assert run_stages(project)["uses"]["ask"]["verdict"] == "inconclusive"
    verdict = json.loads((project / FILE).read_text().splitlines()[-1])["verdict"]
    assert verdict["blend"] == {"weight": 1, "threshold": 0.5}
