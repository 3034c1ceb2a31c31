import os

import pytest

import toy
from patsynth.project.params import load_params
from projects import command, init, patsynth, set_params, write_patents


@pytest.fixture
def documents(tmp_path):
    return write_patents(tmp_path / "my patents ${x}.csv", toy.patents(12))


def test_the_first_commit_needs_no_identity_and_holds_no_patent_text(tmp_path, documents):
    bare = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    bare |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    said = command(tmp_path, "patsynth", "init", "new", "--documents", documents, env=bare).stdout
    assert "12 labelled" in said
    assert "patsynth run" in said
    project = tmp_path / "new"
    assert command(project, "git", "status", "--porcelain").stdout == ""
    history = command(project, "git", "log", "--patch").stdout
    assert "dvc.yaml" in history
    assert toy.patents(1)[0].title not in history
    (copy,) = load_params(project / "params.yaml").data.documents
    assert (project / copy).read_bytes() == documents.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "generators"),
    [
        ([], ["smollm2_360m", "recorded"]),
        (["--preset", "instant"], []),
        (["--preset", "gpu"], ["qwen3_4b"]),
        (["--url", "http://127.0.0.1:9/v1", "--model", "m"], ["server"]),
    ],
)
def test_presets_choose_the_generator_and_keep_the_comments(tmp_path, arguments, generators):
    project = init(tmp_path / "new", *arguments)
    assert load_params(project / "params.yaml").grid.generators == generators
    assert "# What runs." in (project / "params.yaml").read_text()


@pytest.mark.parametrize(
    ("arguments", "models"),
    [
        ([], []),
        (["--preset", "laptop"], ["smollm2_360m"]),
        (["--use", "describe"], ["smollm2_360m"]),
        (["--study", "mixing"], ["smollm2_360m"]),
    ],
)
def test_own_files_get_an_llm_only_when_one_is_asked_for(tmp_path, documents, arguments, models):
    project = init(tmp_path / "new", *arguments, documents=documents)
    assert list(load_params(project / "params.yaml").models) == models


def test_a_folder_that_holds_the_users_files_can_become_the_project(tmp_path, documents):
    patsynth(tmp_path, "init", ".", "--documents", documents.name)
    assert documents.name not in command(tmp_path, "git", "ls-files").stdout
    again = patsynth(tmp_path, "init", ".", check=False)
    assert again.exit_code == 1
    assert "would overwrite" in again.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--documents", "missing.csv"], "missing.csv"),
        (["--preset", "server"], "--url"),
        (["--preset", "instant", "--model", "m"], "runs no LLM"),
        (["--url", "http://me:secret@127.0.0.1/v1", "--model", "m"], "OPENAI_API_KEY"),
        (["--test", "test.csv"], "--documents"),
        (["--column", "headline=Title"], "headline"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_nothing(tmp_path, arguments, message):
    result = patsynth(tmp_path, "init", "new", *arguments, check=False)
    assert result.exit_code == 1
    assert message in result.stderr
    assert "secret" not in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "penalties:",
            "penaltys:",
            "classifiers.kernel_ridge.penaltys: unknown key; did you mean penalties?",
        ),
        ("per_label: 20", "per_label: many", "generators.server.per_label"),
        ("ratios: [original]", "ratios: ['1:10']", "write 1:10 as 10"),
        ("classifiers: [kernel_ridge]", "classifiers: [svm]", "grid.classifiers names svm"),
        ("format: 3", "format: 99", "newer patsynth"),
        ("seeds: [42, 123, 456]", "seeds: [42", "not valid YAML"),
    ],
)
def test_a_wrong_setting_is_named_before_any_work(tmp_path, right, wrong, message):
    params = init(tmp_path / "new") / "params.yaml"
    params.write_text(params.read_text().replace(right, wrong))
    result = patsynth(params.parent, "run", check=False)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not (params.parent / "data").exists()


def test_an_unknown_engine_is_named_by_the_first_stage(tmp_path):
    project = init(tmp_path / "project")
    set_params(project, {"generators.smollm2_360m.engine": "transformer"})
    refused = patsynth(project, "stage", "code", check=False)
    assert "no engine 'transformer'" in refused.output


@pytest.mark.parametrize(("name", "warned"), [("my study", False), ("étude", True)])
def test_a_path_that_dvcs_queue_cannot_use_is_pointed_out(tmp_path, name, warned):
    result = patsynth(tmp_path, "init", name, "--preset", "instant")
    assert ("cannot queue experiments" in result.stderr) == warned
