"""What earlier versions wrote must still open. Add a folder for a new format, and change none.

The patents in them are invented. DVC would collect its own files here, so they end in `.stored`.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.patents.table import PatentTable
from patsynth.project.params import load_params
from patsynth.project.paths import TEMPLATE
from patsynth.project.yaml_files import load_yaml
from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines.store import CompletionStore
from patsynth_readers import read_synthetic
from patsynth_readers.settings import ReadSettings
from patsynth_readers.taxonomy_file import read_taxonomy
from projects import command, init, patsynth, read_json, read_lines
from releases.publishing import contents, refusal
from sheets import decided, inputs, read_table


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format_*")), ids=lambda path: path.name)
def stored(request):
    return request.param


def test_the_settings_open(stored):
    assert load_params(stored / "project/params.yaml").grid.generators == ["supplied"]


@pytest.mark.parametrize("name", ["corpus.parquet", "corpus.jsonl"])
def test_the_corpus_opens(stored, name):
    taxonomy = read_taxonomy(stored / "release/labels.csv")
    rows = read_synthetic(str(stored / "release/corpus" / name), ReadSettings(), taxonomy)
    lines = read_lines(stored / "release/corpus/corpus.jsonl")
    assert [row.id for row in rows] == [line["id"] for line in lines]
    assert (rows[1].title, rows[1].labels) == ("Wheelchair rain roof", ("chair",))


def test_the_model_predicts_what_it_did(stored, tmp_path):
    said = patsynth(tmp_path, "predict", stored / "new.csv", "--model", stored / "release").stdout
    now, then = list(map(json.loads, said.splitlines())), read_lines(stored / "predictions.jsonl")
    assert [each["labels"][-1] for each in now] == ["chair", "cane", "hearing"]
    for one, other in zip(now, then, strict=True):
        assert one["scores"] == pytest.approx(other["scores"], abs=0.02)


def test_the_log_of_decisions_opens():
    decisions = Decisions(PatentTable(), History.of(Path(__file__).with_name("log_1.jsonl")))
    standing = {decisions.table.documents[row].id: x.labels for row, x in decisions.own.items()}
    assert standing == {"US9000001": ("Pumps",), "US9000003": ()}
    assert decisions.taxonomy.ids == ("Pumps", "Valve")


def test_a_completion_in_the_memo_is_found(stored, tmp_path):
    with closing(sqlite3.connect(tmp_path / "memo")) as database:
        database.executescript((stored / "memo.sql").read_text())
    store = CompletionStore(EngineSettings(model="a/model"), Memo(tmp_path / "memo"))
    sampling = {"max_tokens": 20, "temperature": 0.8, "top_p": 0.9, "seed": 1}
    request = Request(system="You write patents.", prompt="Invent a cane.", **sampling)
    assert store.get(store.key(request)).text == "Title: Cane with a bell"


def test_the_release_is_pulled_and_a_newer_one_is_refused(stored, tmp_path):
    project = init(tmp_path / "project", "--preset", "instant")
    shutil.copytree(stored / "release", project / "release")
    pointer = (stored / "release.dvc.stored").read_text()
    for version, text in {
        "v1.0.0": pointer,
        "v2.0.0": pointer.replace("format: ", "format: 9"),
    }.items():
        (project / "release.dvc").write_text(text)
        command(project, "git", "add", "release.dvc")
        command(project, "git", "commit", "--message", version)
        command(project, "git", "tag", "--message", version, f"model@{version}")
    command(project, "dvc", "commit", "release.dvc")
    patsynth(tmp_path, "pull", project, "--version", "v1.0.0", "--out", "pulled")
    assert contents(tmp_path / "pulled") == contents(stored / "release")
    assert "upgrade patsynth" in refusal(tmp_path, "pull", project, "--out", "newer")


@pytest.fixture
def project(stored, tmp_path):
    project = init(tmp_path / "project", "--preset", "instant")
    shutil.copytree(stored / "project", project, dirs_exist_ok=True)
    (project / "dvc.yaml.stored").replace(project / "dvc.yaml")
    shutil.rmtree(project / ".dvc/plots")
    return project


def checked(project):
    result = patsynth(project, "upgrade", "--check", check=False)
    assert result.exit_code == 1
    return result.stdout


def test_an_upgrade_keeps_settings_comments_and_the_users_own_stage(project, stored):
    params, pipeline = project / "params.yaml", project / "dvc.yaml"
    params.write_text(params.read_text().replace("  gamma: 2", "  gamma: 3  # Ours is sharper."))
    mine = "stages:\n  mine:\n    cmd: echo  # Keep me.\n"
    pipeline.write_text(pipeline.read_text().replace("stages:\n", mine))
    before = params.read_text(), pipeline.read_text()

    assert "patsynth upgrade" in refusal(project, "stage", "code")
    assert f"from format {stored.name[-1]}" in checked(project)
    assert (params.read_text(), pipeline.read_text()) == before
    assert "requests" not in patsynth(project, "upgrade").output
    assert "up to date" in patsynth(project, "upgrade", "--check").output

    comments = re.findall("# .*", before[0])
    of_a_removed_key = "# true stops the warning about text that is not English"
    assert [each for each in comments if each not in params.read_text()] == [of_a_removed_key]
    classifier = load_params(params).classifiers["kernel_ridge"]
    assert (classifier.gamma, classifier.synthetic_weights) == (3, (0.03, 0.1, 0.3, 1))
    stages = load_yaml(pipeline)["stages"]
    assert stages.pop("mine") == {"cmd": "echo"}
    assert stages == load_yaml(TEMPLATE / "dvc.yaml")["stages"]
    assert load_yaml(pipeline)["plots"] == load_yaml(TEMPLATE / "dvc.yaml")["plots"]
    assert command(project, "git", "status", "--short", ".dvc/plots").stdout == ""
    assert "# Keep me." in pipeline.read_text()


def test_an_upgrade_says_when_requests_will_be_sent_again(project, stored):
    params = project / "params.yaml"
    params.write_text(params.read_text().replace("[supplied]", "[server]"))
    assert ("server now show other examples" in checked(project)) == (stored.name == "format_1")


@pytest.mark.parametrize("stored", [Path(__file__).parent / "format_2"], ids=["format_2"])
def test_labels_that_format_2_moved_to_another_tab_are_on_their_own_patents(project):
    """Its log gave the labels of the tab Spring to the blank rows of the tab Autumn."""
    assert "reread" in (project / "data/decisions/log.jsonl").read_text()
    patsynth(project, "upgrade")
    first = {x["id"]: x["labels"] for x in read_table(project / "data/input/labelled.csv")}
    tabs = {"US9100001": "chair", "US9100002": "cane", "US9200003": "hearing"}
    assert decided(project) == first | tabs
    assert {each.id for each in inputs(project).unlabelled} == {"US9200001", "US9200002"}
    assert inputs(project).taxonomy["cane"].description == "Sticks to walk with"


@pytest.mark.slow
def test_the_project_runs_and_is_released(project):
    stopped = command(project, "dvc", "repro", check=False)
    assert stopped.returncode
    assert "patsynth upgrade" in stopped.stderr
    assert "Verdict: " in command(project, "patsynth", "run").stdout
    patsynth(project, "release", "v1.0.0")
    record = read_json(project / "release/release.json")
    # S3 is no copy, but is short and shares many words with X7: the screen errs on the safe side.
    assert (record["rows"], record["dropped"]) == (5, {"paraphrase": 1})
    assert "data/input.dvc" not in command(project, "git", "ls-tree", "-r", "v1.0.0").stdout
