import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import patsynth as api
from engines.servers import ScriptedServer, prompt_of, reply
from projects import init, patsynth, read_json, read_lines, run_stages, set_params, write_patents

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_memo")]


def with_corpus(folder, real, corpus, **files):
    synthetic = write_patents(folder.with_suffix(".csv"), corpus)
    return init(folder, "--preset", "instant", synthetic=synthetic, **real.files | files)


def shuffled(documents, seed):
    order = np.random.default_rng(seed).permutation(len(documents))
    return [
        replace(each, labels=documents[row].labels)
        for each, row in zip(documents, order, strict=True)
    ]


def test_real_spare_patents_help_and_the_model_delivers_what_was_measured(tmp_path, real):
    project = with_corpus(tmp_path / "spare", real, real.spare)
    metrics = run_stages(project)
    assert metrics["verdict"] == "helped"
    assert 0 < metrics["gain_low"] < metrics["gain"] < metrics["gain_high"]
    assert metrics["gain"] == pytest.approx(
        metrics["synthetic"]["micro_f1"] - metrics["control"]["micro_f1"]
    )

    predictions = api.load_model(project / "models/best").predict(real.test)
    truth, predicted = real.taxonomy.matrix(real.test), real.taxonomy.matrix(predictions)
    for average in ("micro", "macro"):
        measured = f1_score(truth, predicted, average=average, zero_division=0)
        assert metrics["best"][f"{average}_f1"] == pytest.approx(measured, abs=0.005)
    rows = read_lines(project / "data/corpora/supplied.jsonl")
    assert all(row["synthetic"] and row["generator"] == "supplied" for row in rows)
    assert len(rows) < len(read_lines(project / "data/raw/supplied.jsonl")) == len(real.spare)


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_never_help(tmp_path, real, seed):
    metrics = run_stages(with_corpus(tmp_path / "shuffled", real, shuffled(real.spare, seed)))
    assert metrics["verdict"] in ("inconclusive", "hurt")


@pytest.mark.parametrize("role", ["documents", "test"])
def test_copies_of_real_patents_are_not_tested_and_the_report_says_why(tmp_path, real, role):
    copies = [replace(each, id=f"copy{n}") for n, each in enumerate(getattr(real, role))]
    project = with_corpus(tmp_path / "copies", real, copies)
    metrics = run_stages(project)
    assert (metrics["verdict"], metrics["gain"], metrics["synthetic"]) == ("not_tested", None, None)
    assert metrics["best"] == metrics["control"]
    assert "copy of real patent" in (project / "report/index.html").read_text()


def test_changing_the_test_labels_changes_no_choice(tmp_path, real):
    other_test = write_patents(tmp_path / "other.csv", shuffled(real.test, 0))
    projects = [
        with_corpus(tmp_path / "right", real, real.spare[:60]),
        with_corpus(tmp_path / "wrong", real, real.spare[:60], test=other_test),
    ]
    right, wrong = map(run_stages, projects)
    assert right["best"]["micro_f1"] > wrong["best"]["micro_f1"] + 0.1
    for folder in ("data/split", "data/corpora", "models/best"):
        one, other = (
            {f.name: f.read_bytes() for f in (each / folder).iterdir()} for each in projects
        )
        assert one == other
    one, other = (
        read_json(each / "results/verdict.json")["ratios"][0]["arms"] for each in projects
    )
    assert [arm["trained_on"] for arm in one.values()] == [
        arm["trained_on"] for arm in other.values()
    ]


def test_odd_labels_are_named_and_markup_stays_text(tmp_path, real):
    def everywhere(documents):
        return [replace(each, labels=(*each.labels, "always")) for each in documents]

    roles = ("documents", "validation", "test")
    files = {r: write_patents(tmp_path / f"{r}.csv", everywhere(getattr(real, r))) for r in roles}
    files["labels"] = tmp_path / "labels.csv"
    extra = "\nalways,<marquee/onstart=alert(1)>,\nnever,Nothing at all,"
    files["labels"].write_text(real.files["labels"].read_text() + extra)
    corpus = [replace(each, title="<marquee/onstart=alert(2)>") for each in real.spare[:8]]
    project = with_corpus(tmp_path / "odd", real, corpus, **files)
    run_stages(project)
    summary = " ".join((project / "report/summary.txt").read_text().split())
    assert "text at most: never." in summary
    assert "nearly all: always." in summary
    assert "NaN" not in (project / "results/verdict.json").read_text()
    page = (project / "report/index.html").read_text()
    assert "<marquee" not in page
    assert "&lt;marquee/onstart=alert(1)" in page
    assert "&lt;marquee/onstart=alert(2)" in page
    assert "http" not in page.replace("http-equiv", "")


def test_few_labels_are_cross_validated_at_each_ratio(tmp_path, real):
    documents = write_patents(tmp_path / "mine.csv", real.spare[:120])
    project = init(tmp_path / "few", "--preset", "instant", documents=documents)
    set_params(project, {"grid.ratios": ["original", 1]})
    estimate = run_stages(project)["best"]["micro_f1"]
    everything, scarce = read_json(project / "results/verdict.json")["ratios"]
    assert everything["tested"] == scarce["tested"] == 120
    assert scarce["balance"]["documents"] < 40
    assert scarce["arms"]["control"]["test"]["micro_f1"] < estimate
    assert len(read_json(project / "models/best/evidence.json")) == 120

    patsynth(project, "predict", real.files["test"], "--out", "test.jsonl")
    predicted = [
        api.Document(id="", labels=row["labels"]) for row in read_lines(project / "test.jsonl")
    ]
    measured = f1_score(*map(real.taxonomy.matrix, (real.test, predicted)), average="micro")
    assert estimate == pytest.approx(measured, abs=0.08)


def on_test(project, real):
    predictions = api.load_model(project / "models/best").predict(real.test)
    return f1_score(*map(real.taxonomy.matrix, (real.test, predictions)), average="micro")


def own_labels(folder, real, documents, *options, **files):
    path = write_patents(folder.with_suffix(".own.csv"), documents)
    return init(folder, *options, documents=path, labels=real.files["labels"], **files)


def test_folds_judge_most_of_a_corpus_that_was_written_from_examples(tmp_path, real):
    spare = {label: [] for label in real.taxonomy.leaves}
    for each in real.spare:
        if len(labels := real.taxonomy.most_specific(each.labels)) == 1:
            spare.get(labels[0], []).append(each)

    def answer(body):
        label = next(one for one in spare if f"- {real.taxonomy[one].name}\n" in prompt_of(body))
        patent = spare[label].pop() if spare[label] else api.Document(id="")
        return reply(json.dumps({"title": patent.title, "abstract": patent.abstract, "claim": ""}))

    with ScriptedServer(answer) as server:
        options = ("--url", server.url, "--model", "spare")
        project = own_labels(tmp_path / "spare", real, real.validation[:40], *options)
        set_params(project, {"generators.server.label_sets": "single", "grid.seeds": [0]})
        # Without the label names, 40 patents leave much to gain.
        plain = {"label_names": False, "controls": []}
        set_params(project, {f"classifiers.kernel_ridge.{key}": x for key, x in plain.items()})
        set_params(project, {"generators.server.concurrency": 1})
        metrics = run_stages(project)
    parts = read_json(project / "data/split/plan.json")["part_of"]
    corpus = read_lines(project / "data/corpora/server.jsonl")
    assert np.mean([len({parts[one] for one in row["source_ids"]}) <= 1 for row in corpus]) > 0.95
    assert metrics["gain"] > 0.05
    assert read_json(project / "models/best/model.json")["about"]["uses_llm"]


def test_shortened_and_reworded_copies_of_the_users_patents_do_not_help(tmp_path, real):
    def disguised(patent):
        words = patent.abstract.split()
        kept = words[: int(0.6 * len(words))]
        kept[7::8] = ["thing"] * len(kept[7::8])
        return replace(patent, id=f"s-{patent.id[3:]}", title="A device", abstract=" ".join(kept))

    corpus = write_patents(tmp_path / "disguised.csv", map(disguised, real.validation))
    project = own_labels(tmp_path / "copies", real, real.validation, synthetic=corpus)
    metrics = run_stages(project)
    for row in read_lines(project / "data/corpora/supplied.jsonl"):
        assert row["id"][2:] in [source[3:] for source in row["source_ids"]]
    assert metrics["verdict"] != "helped"
    assert metrics["best"]["micro_f1"] == pytest.approx(on_test(project, real), abs=0.08)


def test_patents_cut_off_to_validate_and_test_still_train_the_shipped_model(tmp_path, real):
    project = own_labels(tmp_path / "cut", real, real.spare, "--preset", "instant")
    set_params(project, {"split.cross_validate_below": 100})
    run_stages(project)
    assert read_json(project / "results/verdict.json")["ratios"][0]["tested"] < 50
    evidence = read_json(project / "models/best/evidence.json")
    assert {row["id"]: tuple(row["labels"]) for row in evidence} == {
        each.id: each.labels for each in real.spare
    }
    assert "not trained on" not in (project / "report/summary.txt").read_text()


def test_supplied_files_and_their_unlabelled_relatives_stay_out(tmp_path, real):
    relative = replace(real.test[0], id="relative", title="Another title", labels=())
    pool = write_patents(tmp_path / "pool.csv", [relative, replace(real.spare[0], labels=())])
    project = init(tmp_path / "given", "--preset", "instant", unlabelled=pool, **real.files)
    run_stages(project)
    kept = [row["id"] for row in read_lines(project / "data/split/unlabelled.jsonl")]
    assert kept == [real.spare[0].id]
    assert len(read_json(project / "models/best/evidence.json")) == len(real.documents)
    summary = " ".join((project / "report/summary.txt").read_text().split())
    assert f"rather than {len(real.documents)}, move those files to data.documents" in summary
    # Label names alone are tried, and do badly. That is no fault of the shipped model.
    assert "ollapsed" not in summary
