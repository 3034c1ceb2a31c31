"""What a researcher does with DVC in a fresh clone: sweep, compare, apply, and get the corpus."""

import csv
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from projects import command, patsynth, read_json, read_lines, set_params

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def quietly(folder, *words):
    """Run a command that must neither fail nor warn, and return its results."""
    result = command(folder, *words)
    assert not re.findall(r".*(?:WARNING|Warning|ERROR):.*", result.stdout + result.stderr)
    return result.stdout


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """A clone after the README's commands, on a smaller demo whose LLM is the recorded one."""
    folder = tmp_path_factory.mktemp("swept")
    command(folder, "git", "clone", "--no-tags", ROOT, clone := folder / "clone")
    sizes = {"train": 74, "validation": 60, "test": 60, "unlabelled": 0}
    set_params(clone, {"data.demo": sizes, "grid.generators": ["recorded"], "grid.seeds": [0]})
    set_params(clone, {f"llm.{name}": None for name in ("model_labelled", "described", "queries")})
    quietly(clone, "dvc", "repro")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for line in re.search(r"(?s)uv run dvc exp run --queue.*?\n(?=```)", readme)[0].splitlines():
        quietly(clone, *shlex.split(line, comments=True)[2:])
    baseline = json.loads(quietly(clone, "dvc", "exp", "show", "--json"))[1]
    runs = (each["revs"][0] for each in baseline["experiments"])
    return clone, {x["name"]: x["data"]["metrics"]["metrics.json"]["data"] for x in runs}


def compared(clone, *arguments):
    return json.loads(patsynth(clone, "compare", *arguments).stdout)


def test_the_repository_has_one_pipeline(swept):
    stages = quietly(swept[0], "dvc", "stage", "list", "--all", "--name-only").split()
    assert "verdict" in stages
    assert [each for each in stages if "/" in each] == []


def test_experiments_are_listed_by_validation_and_tested_against_the_best(swept):
    clone, runs = swept
    header, *rows = map(str.split, patsynth(clone, "experiments").stdout.splitlines())
    assert header == ["experiment", "validation", "vs", "best", "verdict", "settings"]
    scores = [float(row[1]) for row in rows[:3]]
    assert scores == sorted(scores, reverse=True)
    assert {row[-1] for row in rows[:3]} == {f"neighbours={count}" for count in (5, 10, 20)}
    assert rows[0][2] == "best"
    for name, score, standing, *_ in rows[1:3]:
        found = compared(clone, name, rows[0][0], "--arm", "validation")
        assert found["gain"] == pytest.approx(scores[0] - float(score), abs=1e-4)
        assert standing == ("worse" if found["gain_low"] > 0 else "tie")
    assert runs.keys() < {row[0] for row in rows if row}


def test_compare_pairs_two_experiments_or_two_arms(swept):
    clone, runs = swept
    (a, before), (b, after) = runs.items()
    found = compared(clone, a, b)
    assert found["gain"] == pytest.approx(after["best"]["micro_f1"] - before["best"]["micro_f1"])
    assert found["gain_low"] < found["gain"] < found["gain_high"]
    assert found["patents"] == 60
    gain = compared(clone, a, b, "--arm", "duplicate", "--metric", "macro")["gain"]
    assert gain == pytest.approx(after["duplicate"]["macro_f1"] - before["duplicate"]["macro_f1"])
    own = compared(clone, a, a, "--arm", "control", "--arm", "corpora.recorded")
    assert (own["gain"], own["gain_high"]) == (before["gain"], before["gain_high"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["workspace", "v9"], "v9 is no finished experiment"),
        (["HEAD", "workspace"], "no predictions for HEAD"),
        (["workspace", "workspace", "--arm", "label"], "no arm 'label'. It has: best, real_only"),
    ],
)
def test_a_mistaken_compare_says_what_there_is(swept, arguments, message):
    assert message in patsynth(swept[0], "compare", *arguments, check=False).stderr


def test_an_experiment_is_applied_and_released_in_the_place_of_the_repositorys_corpus(swept):
    clone, runs = swept
    name, metrics = next(iter(runs.items()))
    quietly(clone, "dvc", "exp", "apply", name)
    assert read_json(clone / "metrics.json")["best"] == metrics["best"]
    patsynth(clone, "release", "v2", "--corpus-only")
    assert command(clone, "git", "ls-files", "release").stdout == ""
    assert "license: apache-2.0" in (clone / "release/corpus/README.md").read_text()
    assert compared(clone, name, "v2.0.0")["gain_high"] == 0


def test_the_corpus_comes_from_a_git_url_without_patsynth(tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    command(tmp_path, "git", "clone", "--bare", "--no-tags", ROOT, "origin.git")
    url = (tmp_path / "origin.git").as_uri()
    quietly(tmp_path, "dvc", "get", url, "release/corpus")
    read = f"dvc.api.read('release/corpus/corpus.jsonl', repo={url!r}, encoding='utf-8')"
    text = quietly(tmp_path, sys.executable, "-c", f"import dvc.api; print({read}, end='')")
    patsynth(tmp_path, "pull", url, "--out", "pulled")
    rows = read_lines(tmp_path / "corpus/corpus.jsonl")
    assert len(rows) > 350
    assert rows == list(map(json.loads, text.splitlines()))
    assert rows == read_lines(tmp_path / "pulled/corpus/corpus.jsonl")

    splits = read_json(tmp_path / "corpus/splits.json")
    assert [len(splits[part]) for part in ("train", "validation", "test")] == [74, 500, 1000]
    assert all(re.fullmatch(r"US\w+", each) for each in splits["test"])
    with (tmp_path / "corpus/leakage.csv").open(encoding="utf-8-sig") as file:
        assert len([row for row in csv.DictReader(file) if float(row["gain_high"])]) > 2
    assert "The study leakage: " in (tmp_path / "corpus/README.md").read_text(encoding="utf-8")
