import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from projects import command, init, read_json, read_lines, set_params

pytestmark = pytest.mark.slow

SMALL_LLM = {
    "generators.smollm2_360m.model": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "generators.smollm2_360m.per_label": 2,
    "generators.smollm2_360m.batch_size": 9,
    "generators.smollm2_360m.max_tokens": 64,
    "generators.smollm2_360m.strategies": ["synthesis", "paraphrase"],
    "generators.smollm2_360m.sources": 1,
    "filters.min_abstract_words": 10,
}


def memo_size(project, kind):
    path = project / ".memo/memo.sqlite"
    if not path.exists():
        return 0
    with closing(sqlite3.connect(path)) as memo:
        if not memo.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return 0
        return memo.execute("SELECT count(*) FROM entries WHERE kind = ?", (kind,)).fetchone()[0]


def stages_run(result):
    return re.findall(r"Running stage '(.+)'", result.stdout + result.stderr)


def killed_while_generating(project):
    run = subprocess.Popen(["dvc", "repro"], cwd=project, start_new_session=True)
    while not memo_size(project, "completion"):
        assert run.poll() is None
        time.sleep(0.1)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    return memo_size(project, "completion")


@pytest.fixture(scope="module")
def project(tmp_path_factory, real):
    """A run with a real LLM that was killed once, and what the second attempt printed."""
    folder = tmp_path_factory.mktemp("dvc")
    files = {"documents": real.files["validation"], "labels": real.files["labels"]}
    project = init(folder / "project", "--preset", "laptop", **files)
    set_params(project, SMALL_LLM)
    saved = killed_while_generating(project)
    resumed = command(project, "patsynth", "run")
    command(project, "git", "add", "--all")
    command(project, "git", "commit", "--message=First run")
    return project, saved, resumed


def test_a_killed_run_resumes_and_finishes(project):
    folder, saved, resumed = project
    new, remembered = map(
        int, re.search(r"(\d+) new replies.* (\d+) from", resumed.stderr).groups()
    )
    assert remembered == saved
    assert new + saved == len(read_lines(folder / "data/raw/smollm2_360m.jsonl")) > saved
    verdict = read_json(folder / "metrics.json")["verdict"]
    assert verdict in ("helped", "hurt", "inconclusive")
    assert f"\nVerdict: {verdict}" in resumed.stdout


def test_a_second_run_only_digests_the_code(project):
    assert stages_run(command(project[0], "dvc", "repro")) == ["code"]


def test_plots_render(project):
    command(project[0], "dvc", "plots", "show")
    assert (project[0] / "dvc_plots/index.html").read_text().count("vegaEmbed(") == 4


def test_no_patent_text_reaches_git_or_a_remote(project, tmp_path, real):
    folder = project[0]
    assert real.validation[0].title not in command(folder, "git", "log", "--patch").stdout
    command(folder, "dvc", "remote", "add", "--local", "--default", "disk", tmp_path)
    command(folder, "dvc", "push")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_classifier_experiment_generates_and_embeds_nothing(project, tmp_path):
    folder = shutil.copytree(project[0], tmp_path / "copy")
    before = [memo_size(folder, kind) for kind in ("completion", "embedding")]
    change = "classifiers.kernel_ridge.penalties=[5]"
    result = command(folder, "dvc", "exp", "run", "--temp", "--name", "stiff", "-S", change)
    assert "Embedding" not in result.stderr
    assert [name.partition("@")[0] for name in stages_run(result)] == [
        "code",
        "train",
        "model",
        "verdict",
    ]
    assert [memo_size(folder, kind) for kind in ("completion", "embedding")] == before

    main = json.loads(command(folder, "dvc", "exp", "show", "--json").stdout)[1]
    runs = [main, main["experiments"][0]["revs"][0]]
    one, other = (run["data"]["metrics"]["metrics.json"]["data"]["best"] for run in runs)
    assert one["micro_f1"] != other["micro_f1"]
