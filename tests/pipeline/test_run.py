"""`patsynth run` has its stages share a process, and leaves what `dvc repro` would."""

import json
import os
import re
import signal
import subprocess
import time

import pytest

from patsynth.project.pipeline import call_in
from patsynth.project.yaml_files import load_yaml, save_yaml
from patsynth.stages.worker import Worker
from patsynth_core.errors import PatsynthError
from projects import command, set_params


def stages_run(result):
    return re.findall(r"(?m)^\[(\S+)\] ", result.stderr)


def add_stage(project, name, **definition):
    pipeline = load_yaml(project / "dvc.yaml")
    pipeline["stages"][name] = definition
    save_yaml(project / "dvc.yaml", pipeline)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("patsynth stage train ${item}", ("train", " ${item}")),
        ("patsynth predict new.csv", (None, " predict new.csv")),
        ("patsynthesise.sh", None),
        ("python mine.py patsynth stage read", None),
    ],
)
def test_our_stages_are_told_from_the_users(line, expected):
    assert call_in(line) == expected


def test_calls_share_a_process_until_one_fails(tmp_path):
    worker = Worker()
    try:
        worker.call(os.chdir, tmp_path)
        worker.call(os.mkdir, "made")
        with pytest.raises(PatsynthError, match="File exists"):
            worker.call(os.mkdir, "made")
        with pytest.raises(PatsynthError, match="No such file"):
            worker.call(os.rmdir, "made")
        with pytest.raises(PatsynthError, match="killed by signal 9"):
            worker.call(signal.raise_signal, signal.SIGKILL)
    finally:
        worker.stop()
    assert (tmp_path / "made").is_dir()


@pytest.mark.slow
def test_a_run_leaves_what_dvc_would(toy_project):
    project = toy_project("--preset", "instant")
    line = "cp metrics.json mine && echo Copied"
    add_stage(project, "mine", cmd=line, deps=["metrics.json"], outs=["mine"])
    first = command(project, "patsynth", "run")
    assert set(stages_run(first)) == set(load_yaml(project / "dvc.lock")["stages"])
    assert first.stdout.strip() == (project / "report/summary.txt").read_text().strip()
    assert "\nCopied\n" in first.stderr
    assert not re.search("git add|dvc push|autostage", first.stderr)
    assert (project / "mine").read_text() == (project / "metrics.json").read_text()
    status = json.loads(command(project, "dvc", "status", "--json").stdout)
    assert status == {"code": ["always changed"]}

    lock = (project / "dvc.lock").read_text()
    assert "Running stage 'split'" in command(project, "dvc", "repro", "-fs", "split").stdout
    assert (project / "dvc.lock").read_text() == lock

    set_params(project, {"split.seed": 1, "classifiers.kernel_ridge.penalties": [50]})
    changed = stages_run(command(project, "patsynth", "run"))
    assert "train@kernel_ridge" in changed
    assert "read" not in changed
    command(project, "git", "checkout", "params.yaml")
    # The rest is in the run cache, which takes no stage whose output outlives a kill.
    assert stages_run(command(project, "patsynth", "run")) == ["code", "model"]
    assert (project / "dvc.lock").read_text() == lock


@pytest.mark.slow
def test_a_killed_or_failed_run_is_taken_up_by_the_next(toy_project):
    project = toy_project("--preset", "instant")
    run = subprocess.Popen(["patsynth", "run"], cwd=project, stderr=subprocess.PIPE)
    while not (project / "data/llm").exists():
        assert run.poll() is None
        time.sleep(0.02)
    run.kill()
    run.communicate()  # The pipe closes only when the worker has gone too.
    assert not (project / "models/best").exists()
    (project / ".dvc/tmp/rwlock").write_text("")  # What a kill at the worst moment leaves.

    add_stage(project, "mine", cmd="exit 3", deps=["metrics.json"])
    failed = command(project, "patsynth", "run", check=False)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "'mine'" in failed.stderr.splitlines()[-1]
    assert "read" not in stages_run(failed)
    assert json.loads(command(project, "dvc", "status", "--json").stdout).keys() == {"code", "mine"}
