import json
import re
import shlex
import shutil
import threading
from pathlib import Path

import pytest

from patsynth.project import Project, experiments
from patsynth_core.memo import Memo
from projects import command, patsynth, set_params
from releases.publishing import leaks, new_project, refusal

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs/experiments.md"


def test_the_memo_is_measured_and_pruned_by_kind(project):
    path = project / ".memo/memo.sqlite"

    def counts(*options):
        said = patsynth(project, "memo", *options).stdout
        return {kind: int(count) for kind, count in re.findall(r"(?m)^(\w+s) +(\d+) ", said)}

    before, size = counts(), path.stat().st_size
    assert set(before) == {"cells", "completions", "embeddings"}
    assert counts("--prune") == {"completions": before["completions"]}
    assert path.stat().st_size < size - before["embeddings"] * 384 * 4
    assert "0 new replies" in patsynth(project, "stage", "generate", "server").stderr
    assert counts("--prune-completions") == {}


def test_runs_take_turns_with_one_model_but_not_with_another(tmp_path):
    memo, seen = Memo(tmp_path / "memo"), []

    def ask(model):
        own = Memo(tmp_path / "memo")
        with own.turn_with(model):
            seen.append((model, own.get("completion", "key")))

    same, other = (threading.Thread(target=ask, args=[model]) for model in ("a", "b"))
    with memo.turn_with("a"):
        same.start()
        other.start()
        other.join()
        memo.put("completion", [("key", b"written")])
    same.join()
    assert seen == [("b", None), ("a", b"written")]


def test_an_experiment_says_which_untracked_file_it_lacks(project, tmp_path, monkeypatch):
    copy = shutil.copytree(project, tmp_path / "copy").rename(project / ".dvc/tmp/copy")
    monkeypatch.setenv("DVC_ROOT", str(project))
    (project / "prompts/patent.j2").write_text("Write a patent.")
    assert "git add prompts" in refusal(copy, "stage", "code")


def test_the_table_gives_the_verdict_of_each_use_that_a_run_tried(project, monkeypatch):
    labelled = {
        "rev": "a",
        "validation": 0.7,
        "verdict": "not_tested",
        "uses.label.verdict": "hurt",
    }
    written = {"rev": "b", "validation": 0.6, "verdict": "helped", "uses.label.verdict": None}
    monkeypatch.setattr(experiments, "exp_show", lambda _: [labelled, written])
    verdicts = experiments.experiment_table(Project(project)).columns[3].cells
    assert list(map(str, verdicts)) == ["label hurt", "helped"]


def documented(start):
    text = MANUAL.read_text().replace("\\\n", "")
    return shlex.split(next(line for line in text.splitlines() if line.startswith(start)))


def test_a_queued_sweep_with_two_workers_generates_each_completion_once(tmp_path):
    project = new_project(tmp_path)
    tiny = {
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "reply_format": "plain",
        "prompt_families": ["short"],
        "per_label": 2,
        "examples": 1,
        "max_tokens": 64,
    }
    generators = {"first": tiny | {"temperature": 0.4}, "second": tiny | {"temperature": 0.5}}
    set_params(project, {"generators": generators, "grid.generators": ["first"]})
    set_params(project, {"filters.min_abstract_words": 1})
    command(project, "git", "commit", "--all", "--message=Two generators")
    command(project, *documented("dvc exp run --queue"))
    command(project, *documented("dvc exp run --run-all"))

    baseline = json.loads(command(project, "dvc", "exp", "show", "--json").stdout)[1]
    runs = [each["revs"][0] for each in baseline["experiments"]]
    assert len(runs) == 4
    assert all(run["data"]["metrics"]["metrics.json"]["data"]["verdict"] for run in runs)
    logs = [command(project, "dvc", "queue", "logs", run["name"]).stdout for run in runs]
    new = [int(count) for count in re.findall(r"(\d+) new replies", "".join(logs))]
    assert sum(new) == Memo(project / ".memo/memo.sqlite").sizes()["completion"][0]
    assert sorted(map(bool, new)) == [False, False, True, True]

    scores = {x["name"]: x["data"]["metrics"]["metrics.json"]["data"]["validation"] for x in runs}
    for start in ("patsynth experiments", "dvc exp show"):
        header, *rows = command(project, *documented(start)).stdout.splitlines()
        assert max(map(len, rows)) <= 120
        assert re.findall(r"\w+", header)[1] == "validation"
        listed = [scores[name] for row in rows for name in scores if name in row]
        assert listed == sorted(scores.values(), reverse=True)
    names = [run["name"] for run in runs[:2]]
    assert (
        "synthetic.micro_f1" in command(project, "dvc", "metrics", "diff", "--all", *names).stdout
    )

    remote, origin = tmp_path / "remote", tmp_path / "origin.git"
    command(tmp_path, "git", "init", "--bare", origin)
    command(project, "dvc", "remote", "add", "--local", "--default", "storage", remote)
    command(project, "dvc", "exp", "push", origin, "--rev", "HEAD")
    command(project, "dvc", "push", "--all-commits", "--run-cache")
    assert command(origin, "git", "for-each-ref", "refs/exps").stdout.count("\n") == 4
    assert leaks(origin, remote) == []
