from dataclasses import replace

import numpy as np
import pytest

import toy
from experiment.new_source import ORACLE
from patsynth.project import Project
from patsynth.stages.runner import declared
from patsynth_experiment import arms
from projects import command, patsynth, read_json, run_stages, set_params

pytestmark = pytest.mark.slow


def test_a_new_source_gets_its_verdict_in_the_metrics_the_report_and_the_card(toy_project, request):
    line = arms.Arm("oracle", (ORACLE,), uses_llm=True, title="An oracle")
    arms.ARMS.append(line)
    request.addfinalizer(arms.ARMS.pop)

    random = np.random.default_rng(0)
    noise = [
        replace(each, title="A device", abstract=" ".join(random.choice(toy.FILLER, 35)))
        for each in toy.patents(18)
    ]
    project = toy_project(documents=noise[:9], synthetic=noise[9:])
    set_params(project, {"classifiers.kernel_ridge.label_names": False, "grid.seeds": [0]})
    set_params(project, {"classifiers.kernel_ridge.controls": []})
    metrics = run_stages(project)
    assert list(metrics["uses"]) == ["write", "oracle", "all"]
    assert metrics["uses"]["oracle"]["verdict"] == "helped"
    assert metrics["control"]["micro_f1"] < 0.8 < metrics["best"]["micro_f1"]
    assert read_json(project / "models/best/model.json")["about"]["arm"] == "oracle"
    page = " ".join((project / "report/index.html").read_text().split())
    assert "An oracle helped." in page

    command(project, "dvc", "commit", "--force")
    patsynth(project, "release", "v1")
    [row] = [
        line
        for line in (project / "release/README.md").read_text().splitlines()
        if line.startswith("| An oracle")
    ]
    assert f"helped | {metrics['uses']['oracle']['gain']:+.3f}" in row


def test_an_unknown_control_is_named(toy_project):
    set_params(project := toy_project(), {"classifiers.kernel_ridge.controls": ["write"]})
    said = patsynth(project, "stage", "code", check=False).output
    assert "names write, but takes only oversample" in said


def test_a_stage_is_handed_only_the_params_that_it_declares(toy_project, monkeypatch):
    monkeypatch.chdir(toy_project())
    params = Project(".").params
    handed = declared(Project("."), "generate", ["server"])
    assert (handed.filters, handed.data.read) == (params.filters, params.data.read)
    assert handed.generators == {"server": params.generators["server"]}
    for read in (lambda: handed.grid, lambda: handed.data.seed, lambda: handed.classifiers):
        with pytest.raises(AttributeError):
            read()
