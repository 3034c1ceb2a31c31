"""The LLM labels, describes and is asked, on a server that knows the toy patents' words."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import toy
from engines.servers import ScriptedServer, in_turn, prompt_of, reply
from patsynth.decisions import llm_answers
from patsynth.project import Project
from patsynth.project.yaml_files import load_yaml
from patsynth.results import asking
from patsynth_train.saving import load_model
from projects import patsynth, read_json, run_stages, set_params, write_patents
from sheets import type_into

POOL = toy.patents(45, seed=7, prefix="u")
UNLABELLED = [replace(each, labels=()) for each in POOL]
# With these, a few real patents teach little, so that there is something to gain.
WEAK = {
    "grid.seeds": [0],
    "classifiers.kernel_ridge.label_names": False,
    "classifiers.kernel_ridge.controls": [],
    "classifiers.kernel_ridge.synthetic_weights": [1.0],
}


def uninformative(count):
    random = np.random.default_rng(0)
    texts = (" ".join(random.choice(toy.FILLER, 35)) for _ in range(count))
    pairs = zip(toy.patents(count), texts, strict=True)
    return [
        replace(each, title="A device that is used with the others", abstract=text)
        for each, text in pairs
    ]


def knowing(body):
    prompt = prompt_of(body)
    if prompt.startswith("Write the scope note"):
        return reply(json.dumps({"description": f"About {prompt.rpartition(': ')[2]}."}))
    return reply(json.dumps({"labels": [label_of(body)]}))


def label_of(body):
    words = prompt_of(body).split()
    return max(toy.WORDS, key=lambda each: sum(map(words.count, toy.WORDS[each].split())))


@pytest.fixture
def server():
    with ScriptedServer(knowing) as running:
        yield running


@pytest.fixture
def project_using(toy_project, server, tmp_path):
    def make(uses, *options, **sets):
        named = ("--url", server.url, "--model", tmp_path.name, "--use", uses)
        project = toy_project(*named, *options, **{"unlabelled": UNLABELLED} | sets)
        set_params(project, WEAK)
        return project

    return make


def consult(project, **options):
    for stage in ("code", "read", "split"):
        patsynth(project, "stage", stage)
    return patsynth(project, "stage", "llm", **options)


def patents_sent(server, patents):
    prompts = [prompt_of(body) for body in server.bodies]
    return [each.id for prompt in prompts for each in patents if each.abstract in prompt]


def test_each_use_gets_its_verdict_tokens_and_cost(project_using, server):
    project = project_using("label,describe,ask", "--label-budget", 30, documents=uninformative(9))
    set_params(project, {"generators.server.prompt_price_per_million": 1000})
    metrics = run_stages(project)
    uses = metrics["uses"]
    assert list(uses) == ["label", "describe", "all", "ask"]
    assert (metrics["verdict"], uses["label"]["verdict"]) == ("not_tested", "helped")
    assert metrics["control"]["micro_f1"] < 0.8 < metrics["best"]["micro_f1"]
    assert uses["ask"]["gain"] == pytest.approx(
        uses["ask"]["micro_f1"] - metrics["best"]["micro_f1"]
    )
    # The server counts 10 tokens read and 5 written for each request.
    assert {use: each["tokens"] for use, each in uses.items()} == {
        "label": 30 * 15,
        "describe": 4 * 15,
        "all": 34 * 15,
        "ask": (30 + 24) * 15,
    }
    assert uses["label"]["cost"] == pytest.approx(0.3)
    assert len(server.bodies) == 88
    assert len(read_json(project / "models/best/evidence.json")) == 9
    page = (project / "report/index.html").read_text()
    assert (
        page.index("Model labels")
        < page.index("Asking the LLM</h2>")
        < page.index("agreement with people</h2>")
    )
    assert "agree with people&#39;s at a micro F1 of 1.000" in page


def test_only_pool_patents_are_sent_and_a_larger_budget_asks_for_the_extra_ones(
    project_using, server
):
    project = project_using("label", "--label-budget", 10)
    consult(project)
    assert len(set(patents_sent(server, POOL))) == len(server.bodies) == 10
    set_params(project, {"llm.label_budget": 25})
    consult(project)
    assert len(set(patents_sent(server, POOL))) == len(server.bodies) == 25


@pytest.mark.parametrize("from_pool", [False, True])
def test_under_folds_a_request_shows_one_fold_and_more_labels_send_none_again(
    project_using, server, from_pool
):
    sets = {"documents": toy.patents(40), "validation": None, "test": None}
    project = project_using("label,ask", "--label-budget", 20, **sets)
    consult(project)
    fold_of = read_json(project / "data/split/plan.json")["part_of"]
    labelled = read_json(project / "data/llm/model_labelled.json")
    for each in (*labelled, *read_json(project / "data/llm/asked.json")):
        [shown] = {fold_of[one] for one in each["answer"]["shown"]}
        assert shown != fold_of.get(each["patent"]["id"])

    picked = {each["patent"]["id"] for each in labelled}
    more = [each for each in POOL if each.id not in picked][:10]
    more = more if from_pool else toy.patents(10, seed=9, prefix="more")
    patsynth(project, "add", write_patents(project.parent / "more.csv", more))
    server.bodies.clear()
    consult(project)
    assert sorted(patents_sent(server, more)) == sorted(each.id for each in more)
    assert len(server.bodies) == len(more)


def test_supplied_labels_train_without_an_llm_and_shuffled_ones_are_not_shipped(
    toy_project, tmp_path
):
    test = toy.patents(30, seed=2, prefix="t")
    relative = replace(test[0], id="US9999999", title="Its twin")

    def metrics_with(name, labels):
        rows = [replace(each, labels=one) for each, one in zip(POOL, labels, strict=True)]
        numbers_only = [replace(each, title="", abstract="") for each in (*rows[5:], *test)]
        path = write_patents(tmp_path / f"{name}.csv", [*rows[:5], relative, *numbers_only])
        options = ("--model-labelled", path)
        project = toy_project(
            *options, name=name, documents=uninformative(9), unlabelled=UNLABELLED[3:]
        )
        set_params(project, WEAK | {"data.max_unlabelled": 10})
        return run_stages(project), read_json(project / "models/best/model.json")["about"]

    labels = [each.labels for each in POOL]
    metrics, about = metrics_with("right", labels)
    assert (about["arm"], about["added_rows"], metrics["uses"]["label"]["tokens"]) == (
        "label",
        [45],
        None,
    )
    metrics, about = metrics_with("shuffled", labels[1:] + labels[:1])
    assert (metrics["uses"]["label"]["verdict"], about["uses_llm"]) == ("hurt", False)


def test_with_too_few_labels_to_judge_model_labels_ship_untested(project_using):
    project = project_using("label", documents=toy.patents(9), validation=None, test=None)
    assert run_stages(project)["uses"]["label"]["verdict"] == "not_tested"
    assert read_json(project / "models/best/model.json")["about"]["arm"] == "label"
    assert "Model labels are untested" in (project / "report/summary.txt").read_text()


def test_an_edited_description_is_used_and_never_overwritten(project_using, server):
    project = project_using("describe,label", "--label-budget", 1)
    consult(project)
    sheet = project / "descriptions.csv"
    rows = list(csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    assert rows[3][:3] == ["cane", "Walking canes", "About Walking canes."]
    rows[3][2] = "Sticks, but no crutches."
    sheet.write_text("\r\n".join(";".join(row) for row in rows))

    set_params(project, {"generators.server.seed": 1})
    server.bodies.clear()
    consult(project)
    assert len(server.bodies) == 3 + 1
    assert (
        "cane: Walking canes. Sticks, but no crutches."
        in server.bodies[-1]["messages"][0]["content"]
    )
    assert "Sticks, but no crutches." in sheet.read_text(encoding="utf-8-sig")


def test_a_cap_holds_across_labelling_and_writing(project_using, server):
    project = project_using("write,label", "--label-budget", 40)
    changes = {
        "max_cost": 0.5,
        "completion_price_per_million": 1000,
        "max_tokens": 50,
        "concurrency": 1,
    }
    set_params(project, {f"generators.server.{key}": each for key, each in changes.items()})
    set_params(project, {"generators.server.best_of": 2})
    # Each reply has 5 tokens, so labelling costs 0.2 and leaves room for 51 more requests.
    server.script = lambda body: knowing(body) if "to label" in prompt_of(body) else written(body)
    consult(project)
    stopped = patsynth(project, "stage", "generate", "server", check=False)
    assert "Stopped at `max_cost: 0.5`" in stopped.output
    assert len(server.bodies) == 40 + 51


def written(body):
    abstract = toy.text("ear", np.random.default_rng(body["seed"]))
    return reply(json.dumps({"title": "T", "abstract": abstract, "first_claim": "A thing."}))


def test_preview_estimates_every_use_and_sends_nothing(project_using, server, monkeypatch):
    project = project_using("write,label,describe,ask", "--label-budget", 20)
    monkeypatch.setattr("patsynth.stages.repro.reproduce", lambda *_: 0)
    for stage in ("code", "read", "split"):
        patsynth(project, "stage", stage)
    said = patsynth(project, "preview", "--samples", 0).stdout
    counts = {line.split()[0]: line.split()[2] for line in said.splitlines() if "to send" in line}
    assert (counts, server.bodies) == (
        {"label": "20", "describe": "4", "ask": "54", "write": "60"},
        [],
    )


def test_init_says_where_patents_go_and_refuses_what_cannot_work(tmp_path, server):
    own = write_patents(tmp_path / "own.csv", toy.patents(9))
    pool = write_patents(tmp_path / "pool.csv", UNLABELLED)

    def said(*options):
        return patsynth(tmp_path, "init", "new", "--documents", own, *options, check=False).output

    assert "'lable' is not one of" in said("--use", "lable")
    assert "name them with --unlabelled" in said("--use", "label")
    assert "needs --use label" in said("--label-budget", 5)
    assert "runs no LLM" in said("--preset", "instant", "--use", "ask")
    options = ("--unlabelled", pool, "--use", "Label", "--url", server.url, "--model", "big")
    assert f"To label, big at {server.url} is sent up to 500 unlabelled patents" in said(*options)


def test_predict_asks_about_the_hardest_once_and_marks_who_decided(
    project_using, server, tmp_path, monkeypatch
):
    project = project_using("ask", documents=uninformative(9))
    measured = run_stages(project)["uses"]["ask"]["micro_f1"]
    test, new = toy.patents(30, seed=2, prefix="t"), toy.patents(20, seed=12, prefix="n")

    def predicted(folder, patents, *options):
        path = write_patents(tmp_path / "new.csv", [replace(each, labels=()) for each in patents])
        server.bodies.clear()
        return list(
            map(json.loads, patsynth(folder, "predict", path, *options).stdout.splitlines())
        )

    assert {row["decided_by"] for row in predicted(project, test, "--ask", "25%")} == {"person"}
    set_params(project, {"data.test": None})
    # The run's own answers would decide all of these. The memo still has the replies.
    (project / llm_answers.FILE).unlink()
    rows = predicted(project, test, "--ask", "25%")
    said = toy.TAXONOMY.matrix([replace(test[0], labels=row["labels"]) for row in rows])
    assert f1_score(toy.TAXONOMY.matrix(test), said, average="micro") == pytest.approx(measured)
    assert server.bodies == []

    plain, refusal = predicted(project, new), reply(None, "content_filter")
    server.script = in_turn(refusal, then=knowing)
    for sent, decided, failed in ((5, 4, 1), (1, 5, 0), (0, 5, 0)):
        rows = predicted(project, new, "--ask", 0.25)
        assert len(server.bodies) == sent
        asked = [(row, x) for row, x in zip(rows, new, strict=True) if row["decided_by"] == "llm"]
        assert [tuple(row["labels"]) for row, _ in asked] == [x.labels for _, x in asked]
        assert (len(asked), sum(row["ask_failed"] == "refused" for row in rows)) == (
            decided,
            failed,
        )
        assert [row["scores"] for row in rows] == [row["scores"] for row in plain]
    assert predicted(project, new) == plain

    monkeypatch.setenv("PATSYNTH_CACHE", str(tmp_path / "cache"))
    elsewhere = ("--model", project / "models/best", "--ask", 1)
    assert (
        "needs an LLM" in patsynth(tmp_path, "predict", "new.csv", *elsewhere, check=False).output
    )
    for sent in (20, 0):
        predicted(tmp_path, new, *elsewhere, "--url", server.url, "--llm", "other")
        assert len(server.bodies) == sent


def test_failed_answers_make_dvc_run_the_stage_again(project_using, server):
    def token():
        patsynth(project, "stage", "code")
        return (project / "data/retry").read_text()

    project = project_using("label", "--label-budget", 5)
    assert "data/retry" in load_yaml(project / "dvc.yaml")["stages"]["llm"]["deps"]
    server.script = in_turn(reply("No idea."), then=knowing)
    consult(project)
    assert token() != token()
    consult(project)
    assert (token(), len(server.bodies)) == (token(), 6)


def test_the_summary_says_that_requests_failed_until_they_are_repeated(project_using, server):
    project = project_using("label", "--label-budget", 5)
    server.script = in_turn(reply("No idea."), then=knowing)
    for has_failed in (True, False):
        run_stages(project)
        assert ("that failed: 1." in (project / "report/summary.txt").read_text()) == has_failed


def test_status_asks_for_a_run_after_a_description_is_edited(project_using):
    run_stages(project := project_using("describe"))
    assert "patsynth run" not in patsynth(project, "status").stdout
    type_into(project / "descriptions.csv", "description", {0: "Things that move people."})
    assert "patsynth run" in patsynth(project, "status").stdout


def test_an_empty_use_is_not_tested_and_a_harmful_one_is_named_even_from_few_labels(
    project_using, server, tmp_path
):
    (tmp_path / "labels.csv").write_text(
        "label,parent,description\nmove,,a\nchair,move,b\ncane,move,c\near,,d"
    )
    sets = {"documents": toy.patents(9), "validation": None, "synthetic": toy.patents(6, 3, "s")}
    project = project_using("label,describe", **sets)
    set_params(project, {"llm.generator": "server"})
    wrong = {"chair": "ear", "ear": "cane", "cane": "chair"}
    server.script = lambda body: reply(json.dumps({"labels": [wrong[label_of(body)]]}))
    verdicts = {use: each["verdict"] for use, each in run_stages(project)["uses"].items()}
    assert verdicts == {
        "write": "inconclusive",
        "label": "hurt",
        "all": "hurt",
        "describe": "not_tested",
    }
    assert "Take them out" in " ".join((project / "report/summary.txt").read_text().split())


def test_the_projects_key_goes_to_no_other_server(project_using, server, monkeypatch):
    monkeypatch.chdir(project_using("ask"))
    keys = [
        asking._settings(Project(".").params, url, "other").api_key_env
        for url in (server.url, "http://127.0.0.1:9/v1")
    ]
    assert keys == ["auto", None]


def querying(body):
    name = prompt_of(body).rpartition(": ")[2]
    [label] = [each.id for each in toy.TAXONOMY if each.name == name]
    is_faulty = label == "ear" or (label == "cane" and "fault" not in prompt_of(body))
    return reply(
        json.dumps({"query": " OR ".join(toy.WORDS[label].split()[:4]) + " (" * is_faulty})
    )


def test_a_faulty_query_is_asked_for_once_more_and_an_edit_stays(project_using, server):
    server.script = querying
    project = project_using("query")
    assert "2 of 3 labels got a query" in consult(project).output
    assert len(server.bodies) == 3 + 2
    assert not patents_sent(server, [*POOL, *toy.patents(12)])
    sheet = project / "label_queries.csv"
    text = sheet.read_text(encoding="utf-8-sig")
    assert "stick OR handle OR ferrule OR gait" in text
    sheet.write_text(text.replace("stick OR handle OR ferrule OR gait", "crutch*", 1))

    set_params(project, {"generators.server.seed": 1})
    consult(project)
    assert "crutch*" in sheet.read_text(encoding="utf-8-sig")
    assert "crutch*" in (project / "data/llm/queries.json").read_text()


@pytest.mark.slow
def test_each_corpus_has_its_own_figures_and_no_row_mixes_two(toy_project, server):
    texts = iter(range(1000))
    server.script = lambda body: reply(
        json.dumps({"title": "A device", "abstract": f"text{next(texts)} " * 40, "claim": ""})
    )
    options = ("--url", server.url, "--model", "babbler")
    good = toy.patents(30, seed=11, prefix="s")
    project = toy_project(*options, documents=uninformative(9), synthetic=good)
    set_params(project, WEAK | {"generators.server.per_label": 2})
    metrics = run_stages(project)
    live, supplied = (metrics["corpora"][name] for name in ("server", "supplied"))
    assert (live["tokens"], supplied["tokens"]) == (15 * len(server.bodies), None)
    assert live["gain"] < supplied["gain"] == metrics["gain"]
    written = metrics["uses"]["write"]
    assert written.pop("corpus") == "supplied"
    assert written.items() <= supplied.items()
    assert metrics["duplicate"] == supplied["duplicate"]
    assert metrics["duplicate"]["micro_f1"] < metrics["synthetic"]["micro_f1"]


def test_queries_get_a_verdict_and_the_saved_model_uses_them(project_using, server):
    server.script = querying
    project = project_using("query", documents=uninformative(9))
    use = run_stages(project)["uses"]["query"]
    assert (use["verdict"], use["tokens"]) == ("helped", 5 * 15)
    assert "Search queries" in (project / "report/index.html").read_text()
    [chair, cane] = load_model(project / "models/best").predict([x.text for x in POOL[:2]])
    assert (chair.labels, cane.labels) == (POOL[0].labels, POOL[1].labels)


def test_another_llm_stays_under_the_projects_cap(project_using, server):
    project = project_using("ask")
    caps = {"max_cost": 2, "prompt_price_per_million": 3}
    set_params(project, {f"generators.server.{key}": each for key, each in caps.items()})
    other = asking._settings(Project(project).params, server.url, "other")
    assert (other.model, other.max_cost, other.cost(1e6, 0)) == ("other", 2, 3)
