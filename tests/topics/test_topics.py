"""A taxonomy from the export alone, on invented patents of known subjects."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import toy
from engines.servers import ScriptedServer, prompt_of, reply
from patsynth.project.outputs import safe_output
from patsynth.topics.phrases import phrases_of
from patsynth_core.documents import Document
from patsynth_core.queries.labels import label_hits
from patsynth_readers import read_taxonomy
from projects import patsynth, run_stages, write_patents

SUBJECTS = {
    "Wheelchair": toy.WORDS["chair"],
    "Walking cane": toy.WORDS["cane"],
    "Hearing aid": toy.WORDS["ear"],
    "Bread dough": "yeast flour oven crust sourdough gluten baking loaf wheat starch",
}


def patents(subjects, each=25):
    random, made = np.random.default_rng(0), []
    for subject in subjects:
        field = "for baking" if subject == "Bread dough" else "for a disabled patient"
        for number in range(each):
            words = random.choice(SUBJECTS[subject].split(), 25)
            title = f"{subject} with {words[0]} {field}"
            made.append(
                Document(id=f"{subject[:3]}{number}", title=title, abstract=" ".join(words))
            )
    return made


@pytest.fixture
def export(tmp_path):
    return write_patents(tmp_path / "export.csv", patents(SUBJECTS))


def leaves_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file) if row["parent"]]


def test_each_subject_becomes_a_leaf_whose_query_finds_it(export, tmp_path):
    said = patsynth(tmp_path, "topics", export, "--out", "labels.csv", "--count", 4).stdout
    leaves, taxonomy = leaves_of(tmp_path / "labels.csv"), read_taxonomy(tmp_path / "labels.csv")
    hits = label_hits(taxonomy, everything := patents(SUBJECTS))
    assert len(leaves) == len(taxonomy.leaves) == 4
    for subject in SUBJECTS:
        [row] = [each for each in leaves if subject.lower() in each["label"].lower()]
        assert (row["patents"], row["examples"].count(subject)) == ("25", 3)
        own = [each.title.startswith(subject) for each in everything]
        assert hits[:, taxonomy.column[row["label"]]].tolist() == own
        assert row["description"].startswith("Probable noise") == (subject == "Bread dough")
    assert "probable noise" in said


def test_an_llm_names_the_topics_and_a_useless_reply_leaves_the_key_phrases(export, tmp_path):
    def naming(body):
        is_bread = "dough" in prompt_of(body)
        return reply("{" if is_bread else json.dumps({"name": "Aids; =1", "description": "Help."}))

    with ScriptedServer(naming) as server:
        options = ("--out", "labels.csv", "--count", 4, "--url", server.url, "--llm", "any")
        patsynth(tmp_path, "topics", export, *options)
    taxonomy = read_taxonomy(tmp_path / "labels.csv")
    assert sum(name.startswith("Aids =1") for name in taxonomy.leaves) == 3
    assert sum("dough" in name for name in taxonomy.leaves) == 1


def test_too_few_patents_and_an_edited_file_are_refused(export, tmp_path):
    said = patsynth(tmp_path, "topics", export, "--out", "a.csv", "--count", 51, check=False).output
    assert "at least 102 different patents with text, and there are 100" in said
    (tmp_path / "mine.csv").write_text("label\nMine\n")
    assert patsynth(tmp_path, "topics", export, "--out", "mine.csv", check=False).exit_code
    assert (tmp_path / "mine.csv").read_text() == "label\nMine\n"


def test_topics_do_not_replace_the_sorted_file_that_they_come_from(export, tmp_path):
    with safe_output(tmp_path / "sorted.csv") as draft:
        draft.write_bytes(export.read_bytes())
    said = patsynth(tmp_path, "topics", "sorted.csv", "--out", "sorted.csv", check=False).output
    assert "would overwrite the file being read" in said


def test_an_export_alone_makes_a_project_that_sorts_it(export, tmp_path):
    assert "proposed" in patsynth(tmp_path, "init", "p", "--unlabelled", export).stdout
    run_stages(tmp_path / "p")
    lines = patsynth(tmp_path / "p", "predict", export).stdout.splitlines()
    given = [set(json.loads(line)["labels"]) for line in lines]
    assert all(given)
    assert set.union(*given[:25]).isdisjoint(set.union(*given[75:]))
    assert "Gap" not in patsynth(tmp_path / "p", "status").stdout


def test_status_points_out_a_cluster_until_a_label_covers_it(toy_project):
    pool = [replace(each, labels=()) for each in patents(SUBJECTS)]
    run_stages(project := toy_project("--preset", "instant", unlabelled=pool))
    said = " ".join(patsynth(project, "status").stdout.split())
    assert "Gap: No label seems to cover" in said
    assert "dough" in said
    patsynth(project, "labels", "add", "Bread dough")
    assert "Gap" not in patsynth(project, "status").stdout


def test_phrases_stop_at_filler_words_and_punctuation():
    found = set(phrases_of("Method for cooling battery packs, and fan"))
    assert {x for x in found if " " in x} == {
        "cooling battery",
        "battery packs",
        "cooling battery packs",
    }
    assert found >= {"fan", "cooling"}
    assert set(phrases_of("一种飞行器的机翼")) == {"飞行", "行器", "飞行器", "机翼"}
