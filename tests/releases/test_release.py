import hashlib
import shutil
from collections import Counter
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard, ModelCard

import toy
from patsynth.project import code
from projects import command, patsynth, read_json, read_lines, set_params, write_patents
from releases import publishing
from releases.publishing import HONEST, LABELLED, contents, finish, leaks, new_project, refusal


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


def test_the_manifest_lists_the_real_ids_by_split(published):
    parts = ("train", "validation", "test", "unlabelled")
    sets = (LABELLED, publishing.VALIDATION, publishing.TEST, publishing.POOL)
    assert read_json(published.release / "splits.json") == {
        part: sorted(each.id for each in patents) for part, patents in zip(parts, sets, strict=True)
    }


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
    model = ModelCard.load(published.release / "model/README.md")
    assert "per-patent vectors" in model.text
    assert model.data.eval_results[0].metric_value == round(metrics["best"]["micro_f1"], 4)


def test_paraphrases_go_in_on_request_and_a_missing_remote_is_pointed_out(project):
    result = patsynth(project, "release", "1", "--with-paraphrases")
    rows = read_lines(project / "release/corpus/corpus.jsonl")
    assert {row["claim"] for row in rows} == {HONEST, publishing.REWORDED}
    assert "Paraphrases were kept" in (project / "release/corpus/README.md").read_text()
    assert "v1.0.0 names no remote" in result.stderr
    assert "dvc remote add" in result.stdout


def test_a_used_version_is_refused(published):
    assert "such as v1.1.0" in refusal(published.project, "release", "1.0.0")


def edit(name, old, new):
    def change(project):
        path = project / name
        path.write_text(path.read_text().replace(old, new, 1))

    return change


FAULTS = {
    "a setting": (lambda project: set_params(project, {"grid.seeds": [1]}), "stale: baseline"),
    "an input": (edit("data/input/test.csv", "t0", "t00"), "stale: "),
    "the verdict": (edit("metrics.json", "{", '{"better": 1,'), "stale: verdict"),
    "no run": (lambda project: shutil.rmtree(project / "models"), "no finished run"),
    "a pushed output": (edit("dvc.yaml", "read: {push: false}", "read"), "upload data/read"),
    "pushed inputs": (edit("data/input.dvc", "push: false", ""), "upload data/input"),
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


def test_a_run_by_other_code_is_stale(project, monkeypatch):
    monkeypatch.setattr(code, "code_digest", lambda package: "upgraded")
    assert "patsynth itself changed" in refusal(project, "release", "v1.0.0")


@pytest.mark.slow
def test_a_prompt_that_quotes_a_patent_is_refused(project):
    (project / "prompts/mine.j2").write_text(f"Write like this: {LABELLED[0].abstract}")
    command(project, "dvc", "commit", "--force")
    assert "prompts/mine.j2 holds text of a real patent" in refusal(project, "release", "v1.0.0")


@pytest.mark.slow
def test_a_release_whose_commit_failed_can_be_repeated(project):
    hook = project / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho not today >&2; exit 1")
    hook.chmod(0o755)
    assert "not today" in refusal(project, "release", "v1.0.0")
    hook.unlink()
    shutil.copyfile(project / "data/input/test.csv", project / "export.csv")
    command(project, "git", "add", "--force", "export.csv")
    command(project, "git", "commit", "--message=Oops", "export.csv")
    assert "real patents, in export.csv" in patsynth(project, "release", "v1.0.0").stderr
    assert "v1.0.0" in tags(project)


@pytest.mark.slow
def test_a_corpus_that_overlaps_the_test_set_is_refused(tmp_path):
    """Padded with other words, the copy passes the filters, which compare whole texts."""
    rows, padding = toy.patents(9, seed=5, prefix="s"), " ".join(toy.FILLER)
    rows[4] = replace(rows[4], abstract=f"{publishing.TEST[1].abstract} {padding}")
    project = new_project(tmp_path, "--synthetic", write_patents(tmp_path / "made.csv", rows))
    said = refusal(finish(project), "release", "v1.0.0")
    assert "overlaps the test set" in said
    assert "s4 (patent t1)" in said


@pytest.mark.slow
def test_without_a_corpus_the_model_is_released_alone(tmp_path):
    project = finish(new_project(tmp_path, "--preset", "instant"))
    assert "no corpus" in patsynth(project, "release", "v1.0.0").stdout
    assert tags(project) == ["model@v1.0.0", "v1.0.0"]
    assert "--synthetic" not in patsynth(tmp_path, "pull", project, "--out", "pulled").stdout
    assert contents(tmp_path / "pulled") == contents(project / "release")
    assert patsynth(project, "releases").stdout.split()[-4:-2] == ["not_tested", "-"]
