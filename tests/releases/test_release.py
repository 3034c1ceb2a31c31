import hashlib
import json
import re
import shutil
from collections import Counter
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard, ModelCard
from safetensors import SafetensorError
from safetensors.numpy import load_file
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

import toy
from engines.servers import ScriptedServer, prompt_of
from patsynth import load_model
from patsynth.project import code
from patsynth_experiment.arms import title
from patsynth_train import saving
from patsynth_train.classifiers.kernel_ridge.digests import word_digest
from projects import command, init, patsynth, read_json, read_lines, set_params, write_patents
from releases import publishing
from releases.publishing import (
    CODE_NAME,
    HONEST,
    LABELLED,
    REAL,
    contents,
    finish,
    leaks,
    new_project,
    refusal,
)

pytestmark = pytest.mark.slow


def tags(project):
    return command(project, "git", "tag").stdout.split()


def test_rows_that_copy_or_reword_are_dropped_and_counted(published):
    written = Counter(
        row["claim"] for row in read_lines(published.project / "data/corpora/server.jsonl")
    )
    rows = read_lines(published.release / "corpus/corpus.jsonl")
    assert Counter(row["claim"] for row in rows) == {HONEST: written[HONEST]}
    assert read_json(published.release / "release.json")["dropped"] == {
        "real_title": written[publishing.TITLE],
        "real_words": written[publishing.WORDS],
        "paraphrase": written[publishing.REWORDED],
    }
    assert f"Dropped {written[publishing.TITLE]} that shared a title" in published.said


def test_both_files_hold_the_same_rows_marked_synthetic(published):
    table = pq.read_table(published.release / "corpus/corpus.parquet")
    assert table.to_pylist() == read_lines(published.release / "corpus/corpus.jsonl")
    assert set(table["synthetic"].to_pylist()) == {True}
    assert table.schema.metadata[b"synthetic"] == b"true"


SETS = {
    "train": LABELLED,
    "validation": publishing.VALIDATION,
    "test": publishing.TEST,
    "unlabelled": publishing.POOL,
}


def traces(folder, embed):
    """Whether the rare word is in a folder, which ids are, and the nearest vector to a patent."""
    stored = b"".join(contents(folder).values()).decode(errors="replace")
    tables = [str(pq.read_table(each).to_pylist()) for each in folder.rglob("*.parquet")]
    ids = {each.id for each in REAL} & set(re.findall(r"\w+", " ".join([stored, *tables])))
    arrays = [x for file in folder.rglob("*.safetensors") for x in load_file(file).values()]
    vectors = [
        np.moveaxis(x, x.shape.index(384), -1).reshape(-1, 384) for x in arrays if 384 in x.shape
    ]
    cosines = normalize(np.concatenate(vectors)) @ embed([each.text for each in REAL]).T
    return CODE_NAME in stored or word_digest(CODE_NAME) in stored, ids, cosines.max()


def test_a_release_holds_no_rare_word_id_or_vector_of_a_patent(published, embed):
    word, ids, cosine = traces(published.release, embed)
    assert (word, ids) == (False, set())
    assert cosine < 0.91
    assert read_json(published.release / "splits.json") == {x: len(SETS[x]) for x in SETS}
    word, ids, cosine = traces(published.project / "models/best", embed)
    assert (word, ids, cosine) == (True, {x.id for x in LABELLED}, pytest.approx(1, abs=0.01))


def test_the_card_has_the_score_of_the_released_model(published):
    model = load_model(published.release / "model")
    truth, predicted = map(model.taxonomy.matrix, (SETS["test"], model.predict(SETS["test"])))
    expected = f1_score(truth, predicted, average="micro")
    card = ModelCard.load(published.release / "model/README.md")
    assert card.data.eval_results[0].metric_value == round(expected, 4)
    assert f"| The released model | {expected:.3f} |" in card.text
    macro = f1_score(truth, predicted, average="macro")
    assert f"micro F1 is {expected:.3f} and its macro F1 {macro:.3f}" in published.said
    assert "can often tell whether it was trained on" in card.text


def test_no_real_or_rejected_text_reaches_the_remote_or_git(published):
    assert len(contents(published.remote)) > 10
    assert leaks(published.project, published.remote) == []
    assert leaks(published.project, published.project / ".dvc/cache")


def test_only_the_pipelines_files_are_committed_and_tagged(published):
    assert command(published.project, "git", "status", "--short").stdout == "A  notes.md\n"
    assert tags(published.project) == ["corpus@v1.0.0", "model@v1.0.0", "v1.0.0"]


def test_the_cards_are_hugging_faces_and_say_how_the_corpus_was_made(published):
    card = DatasetCard.load(published.release / "corpus/README.md")
    assert card.data.license == "cc-by-4.0"
    assert "synthetic" in card.data.tags
    funnel = read_json(published.project / "results/filters/server.json")[0]
    finding = read_json(published.project / "results/studies/leakage/findings.json")["finding"]
    metrics = read_json(published.project / "metrics.json")
    parquet = (published.release / "corpus/corpus.parquet").read_bytes()
    for part in (
        "Model: copycat",
        "Licence: apache-2.0",
        "temperature: 0.8",
        "Title: {{ example.title }}",
        f"kept {funnel['kept']} of {funnel['asked']} samples (rejected: ",
        f"Verdict: {metrics['verdict']}",
        finding,
        "The study retrieval was not run.",
        "prior-art indexes",
        hashlib.sha256(parquet).hexdigest(),
        "git checkout v1.0.0",
    ):
        assert part in card.text
    assert "127.0.0.1" not in card.text


def test_paraphrases_and_patents_go_in_on_request_and_a_missing_remote_is_pointed_out(project):
    result = patsynth(project, "release", "1", "--with-paraphrases", "--with-patents")
    rows = read_lines(project / "release/corpus/corpus.jsonl")
    assert {row["claim"] for row in rows} == {HONEST, publishing.REWORDED}
    assert all(row["source_ids"] for row in rows)
    assert "Paraphrases were kept" in (project / "release/corpus/README.md").read_text()
    assert "per-patent vectors" in (project / "release/model/README.md").read_text()
    ids = {part: sorted(each.id for each in patents) for part, patents in SETS.items()}
    assert read_json(project / "release/splits.json") == ids
    own, released = (
        load_model(project / x).predict(REAL) for x in ("models/best", "release/model")
    )
    assert released == [replace(each, closest=replace(each.closest, title="")) for each in own]
    assert "v1.0.0 names no remote" in result.stderr
    assert "dvc remote add" in result.stdout


@pytest.mark.parametrize("name", ["notes.txt", "model/mine/plot.png", "README.md"])
def test_a_file_of_the_users_in_the_release_folder_is_never_deleted(published, project, name):
    shutil.copytree(published.release, project / "release")
    shutil.copyfile(published.project / "release.dvc", project / "release.dvc")
    (mine := project / "release" / name).parent.mkdir(exist_ok=True)
    mine.write_text("Mine.")
    assert f"would overwrite release/{name}" in refusal(project, "release", "v2.0.0")
    assert mine.read_text() == "Mine."


def test_every_use_is_on_the_cards_and_model_labels_stay_private_unless_asked_for(tmp_path, embed):
    def answer(body):
        if "scope note for" in prompt_of(body):
            return json.dumps({"description": "Aids of this kind, and their parts."})
        return json.dumps({"labels": [publishing.label_of(prompt_of(body))]})

    with ScriptedServer(answer) as server:
        options = ["--url", server.url, "--model", "reader", "--use", "label,describe,ask"]
        project = new_project(tmp_path, *options)
        set_params(project, {"generators.server.prompt_price_per_million": 1000})
        patsynth(finish(project), "release", "v1.0.0")
    word, ids, cosine = traces(project / "release", embed)
    assert (word, ids, cosine < 0.91) == (False, set(), True)
    uses = read_json(project / "metrics.json")["uses"]
    assert {"label", "describe", "ask"} <= set(uses)
    for card in ("README.md", "model/README.md"):
        rows = (project / "release" / card).read_text().splitlines()
        for name, use in uses.items():
            [row] = [each for each in rows if each.startswith(f"| {title(name)} |")]
            assert f"| {use['verdict']} |" in row
            assert row.endswith(f"| {use['tokens']:,} | {use['cost']:.2f} |")

    patsynth(project, "release", "v1.0.1", "--with-model-labels")
    assert traces(project / "release", embed)[1] == {each.id for each in publishing.POOL}
    assert "pooled2,ear" in (project / "release/model_labelled.csv").read_text()
    verdict = f"label {read_json(project / 'metrics.json')['uses']['label']['verdict']}"
    assert verdict in patsynth(project, "releases").stdout
    assert re.search(f"## Verdict: .*{verdict}", (project / "release/README.md").read_text())


def test_a_corpus_alone_is_released_pulled_and_promoted(project, tmp_path):
    assert "no model" in patsynth(project, "release", "v1.0.0", "--corpus-only").stdout
    assert tags(project) == ["corpus@v1.0.0", "v1.0.0"]
    patsynth(project, "promote", "v1.0.0", "prod")
    said = patsynth(tmp_path, "pull", project, "--version", "prod", "--out", "pulled").stdout
    assert "predict" not in said
    assert contents(tmp_path / "pulled") == contents(project / "release")
    assert not (tmp_path / "pulled/model").exists()
    assert "model/README.md" not in (tmp_path / "pulled/README.md").read_text()


def test_under_cross_validation_the_released_model_is_measured_on_unseen_patents(tmp_path):
    """The labels are drawn at random, so only a model that has seen a patent gets it right."""
    patents, random = toy.patents(45), np.random.default_rng(0)
    shuffled = [replace(x, labels=(str(random.choice(list("abcde"))),)) for x in patents]
    documents = write_patents(tmp_path / "mine.csv", shuffled)
    project = init(tmp_path / "project", "--preset", "instant", documents=documents)
    patsynth(finish(project), "release", "v1.0.0")
    model = load_model(project / "release/model")
    seen = f1_score(
        *map(model.taxonomy.matrix, (shuffled, model.predict(shuffled))), average="micro"
    )
    measured = read_json(project / "release/release.json")["released_model"]["micro_f1"]
    assert 0 < measured < 0.4
    assert measured < seen


def test_a_used_version_is_refused(published):
    assert "such as v1.1.0" in refusal(published.project, "release", "1.0.0")


def edit(name, old, new):
    def change(project):
        path = project / name
        path.write_text(path.read_text().replace(old, new, 1))

    return change


FAULTS = {
    "a setting": (lambda project: set_params(project, {"grid.seeds": [1]}), "stale: train"),
    "an input": (edit("data/input/test.csv", "tested0", "tested00"), "stale: "),
    "the verdict": (edit("metrics.json", "{", '{"better": 1,'), "stale: verdict"),
    "no run": (lambda project: shutil.rmtree(project / "models"), "no finished run"),
    "a pushed output": (edit("dvc.yaml", "read: {push: false}", "read"), "upload data/read"),
    "pushed inputs": (
        lambda project: (project / "data/input.dvc").write_text("outs:\n- path: input\n"),
        "upload data/input",
    ),
    "a decision": (lambda project: patsynth(project, "labels", "add", "New"), "stale: "),
    "a folder in the way": (lambda project: (project / "release").mkdir(), "would overwrite"),
    "a key": (
        edit(".dvc/config", "[", "['remote \"r\"']\nurl = s3://b\nsecret_access_key = hush\n["),
        "--local",
    ),
}


@pytest.mark.parametrize(("fault", "message"), FAULTS.values(), ids=FAULTS)
def test_a_refused_release_says_why_and_leaves_nothing(project, fault, message):
    fault(project)
    said = refusal(project, "release", "v1.0.0")
    assert message in said
    assert "hush" not in said
    assert not tags(project)
    assert not (project / "release.dvc").exists()


def test_a_full_disk_ends_a_release_in_a_message_and_leaves_nothing(project, monkeypatch):
    """safetensors has an error of its own for it, which is no OSError."""
    full = SafetensorError("Error while serializing: I/O error: No space left on device")
    monkeypatch.setattr(saving, "save_file", Mock(side_effect=full))
    assert "The disk is full. Free some space" in refusal(project, "release", "v1.0.0")
    assert not tags(project)
    assert not list(project.glob("*release*"))


def test_a_run_by_other_code_is_stale(project, monkeypatch):
    monkeypatch.setattr(code, "code_digest", lambda package: "upgraded")
    assert "patsynth itself changed" in refusal(project, "release", "v1.0.0")


def test_a_prompt_that_quotes_a_patent_is_refused(project):
    (project / "prompts/mine.j2").write_text(f"Write like this: {LABELLED[0].abstract}")
    command(project, "dvc", "commit", "--force")
    assert "prompts/mine.j2 holds text of a real patent" in refusal(project, "release", "v1.0.0")


def test_a_release_whose_commit_failed_can_be_repeated(project):
    hook = project / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho not today >&2; exit 1")
    hook.chmod(0o755)
    assert "not today" in refusal(project, "release", "v1.0.0")
    hook.unlink()
    shutil.copyfile(project / "data/input/test.csv", project / "export.csv")
    command(project, "git", "add", "--force", "export.csv")
    command(project, "git", "commit", "--message=Oops", "export.csv")
    command(project, "dvc", "config", "studio.token", "hush")
    command(project, "git", "commit", "--message=Oops again", ".dvc/config")
    command(project, "dvc", "config", "--unset", "studio.token")
    warnings = patsynth(project, "release", "v1.0.0").stderr
    assert "real patents, in export.csv" in warnings
    assert ".dvc/config may hold a key" in warnings
    assert "v1.0.0" in tags(project)


def test_a_corpus_that_overlaps_the_test_set_is_refused(tmp_path):
    """Padded with other words, the copy passes the filters, which compare whole texts."""
    rows, padding = toy.patents(9, seed=5, prefix="s"), " ".join(toy.FILLER)
    rows[4] = replace(rows[4], abstract=f"{publishing.TEST[1].abstract} {padding}")
    project = new_project(tmp_path, "--synthetic", write_patents(tmp_path / "made.csv", rows))
    said = refusal(finish(project), "release", "v1.0.0")
    assert "overlaps the test set" in said
    assert "s4 (patent tested1)" in said


def test_without_a_corpus_the_model_is_released_alone(tmp_path):
    project = finish(new_project(tmp_path, "--preset", "instant"))
    assert "no corpus" in patsynth(project, "release", "v1.0.0").stdout
    assert tags(project) == ["model@v1.0.0", "v1.0.0"]
    assert "--synthetic" not in patsynth(tmp_path, "pull", project, "--out", "pulled").stdout
    assert contents(tmp_path / "pulled") == contents(project / "release")
    assert patsynth(project, "releases").stdout.split()[-4:-2] == ["not_tested", "-"]


@pytest.mark.parametrize("options", [[], ["--with-patents"]])
def test_a_released_query_keeps_only_terms_that_many_patents_have(project, options):
    patsynth(project, "labels", "query", "chair", f'b* OR {CODE_NAME} OR "{REAL[0].title}"')
    finish(project)
    patsynth(project, "release", "1", *options)
    model = load_model(project / "release/model")
    assert model.taxonomy["chair"].query == '"b*"'
    assert CODE_NAME.encode() not in b"".join(contents(project / "release").values())
    truth, predicted = map(model.taxonomy.matrix, (SETS["test"], model.predict(SETS["test"])))
    reported = ModelCard.load(project / "release/model/README.md").data.eval_results[0]
    assert reported.metric_value == round(f1_score(truth, predicted, average="micro"), 4) > 0.8


def test_an_edited_description_may_not_quote_a_patent(project):
    set_params(
        project, {"llm.uses": ["describe"], "llm.generator": "server", "grid.generators": []}
    )
    rows = (f"{x.id},{REAL[0].abstract if x.id == 'ear' else 'Aids.'}," for x in toy.TAXONOMY)
    (project / "descriptions.csv").write_text("\n".join(["label,description,fingerprint", *rows]))
    said = refusal(finish(project), "release", "1")
    assert "descriptions.csv, the description of ear holds text of a real patent" in said
