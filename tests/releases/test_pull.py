import json
import shutil

import pytest

from patsynth.project import Project
from patsynth.project.tools import ensure_identity
from projects import command, patsynth, read_lines, write_patents
from releases.publishing import POOL, contents, finish, new_project, refusal, stored_object

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pulled(published, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    patsynth(folder, "pull", published.url, "--version", "v1.0.0", "--out", "pulled")
    return folder / "pulled"


@pytest.fixture
def moved(published, tmp_path):
    """A clone whose remote moved after the release, and that remote."""
    command(tmp_path, "git", "clone", published.url, "clone")
    remote = shutil.copytree(published.remote, tmp_path / "remote")
    config = tmp_path / "clone/.dvc/config"
    config.write_text(config.read_text().replace(str(published.remote), str(remote)))
    return remote


def test_a_release_comes_back_byte_for_byte(published, pulled):
    assert contents(pulled) == contents(published.release)


def test_a_pulled_model_predicts_alike_without_naming_a_patent(published, pulled, tmp_path):
    file = write_patents(tmp_path / "new.csv", POOL)

    def predictions(model):
        lines = patsynth(tmp_path, "predict", file, "--model", model).stdout.splitlines()
        return [(each["labels"], each["closest"]) for each in map(json.loads, lines)]

    expected = predictions(published.project / "models/best")
    assert all(labels and closest for labels, closest in expected)
    assert predictions(pulled / "model") == predictions(pulled) == [(x, None) for x, _ in expected]
    patsynth(tmp_path, "predict", file, "--model", pulled, "--to-review", 3, "--out", "sheet.csv")
    assert (tmp_path / "sheet.csv").read_text().count(",labelled,") == 3


def test_a_repository_without_tags_that_carries_its_remote_is_pulled(published, tmp_path):
    command(tmp_path, "git", "clone", "--no-tags", published.url, "work")
    ensure_identity(work := tmp_path / "work")
    shutil.copytree(published.remote, work / "store")
    command(work, "dvc", "remote", "modify", "storage", "url", "store")
    command(work, "git", "commit", "--all", "--message=Move the remote")
    patsynth(tmp_path, "pull", work.as_uri(), "--out", "beside")
    command(work, "git", "add", "--all")
    command(work, "git", "commit", "--message=Carry the remote")
    command(tmp_path, "git", "clone", "--bare", work, "bare")
    assert "Pulled v1.0.0" in patsynth(tmp_path, "pull", "bare", "--out", "carried").stdout
    assert (
        contents(tmp_path / "beside")
        == contents(tmp_path / "carried")
        == contents(published.release)
    )
    assert "v1.0.0" in patsynth(tmp_path, "releases", "bare").stdout
    assert "head holds v1.0.0" in refusal(tmp_path, "pull", "bare", "--version", "2", "--out", "no")


@pytest.mark.parametrize("part", ["corpus/corpus.parquet", "corpus", "."])
def test_a_pulled_corpus_goes_into_a_new_project(pulled, tmp_path, part):
    project = new_project(tmp_path, "--synthetic", pulled / part)
    shutil.copyfile(pulled / "labels.csv", project / "data/input/labels.csv")
    ours = read_lines(finish(project) / "data/corpora/supplied.jsonl")
    theirs = read_lines(pulled / "corpus/corpus.jsonl")
    assert [{name: row[name] for name in theirs[0]} for row in ours] == theirs
    entry = Project(project).params.generators["supplied"]
    assert entry.licence == "cc-by-4.0"
    assert entry.origin == "From the release v1.0.0. Written by copycat. Licence: apache-2.0."


def damage(path):
    path.unlink()
    path.write_text("Not what was released.")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda remote, row: damage(row), "corpus/corpus.jsonl of v1.0.0 is damaged"),
        (lambda remote, row: row.unlink(), "corpus/corpus.jsonl of v1.0.0 is missing"),
        (lambda remote, row: damage(*remote.rglob("*.dir")), "list of files of v1.0.0 is damaged"),
        (lambda remote, row: shutil.rmtree(remote / "files"), "of v1.0.0 is missing"),
        (lambda remote, row: shutil.rmtree(remote), "is no folder on this machine"),
    ],
)
def test_a_faulty_remote_is_named_and_nothing_is_left(published, moved, tmp_path, fault, message):
    fault(moved, stored_object(moved, (published.release / "corpus/corpus.jsonl").read_bytes()))
    said = refusal(tmp_path, "pull", "clone", "--out", "pulled")
    assert message in said
    assert str(moved) in said
    assert {path.name for path in tmp_path.iterdir()} <= {"clone", "remote"}


def test_a_default_branch_that_was_never_pushed_does_no_harm(published, tmp_path):
    command(tmp_path, "git", "init", "--bare", "--initial-branch=master", "bare")
    command(published.project, "git", "push", "--follow-tags", tmp_path / "bare", "main")
    patsynth(tmp_path, "pull", "bare", "--out", "pulled")
    assert contents(tmp_path / "pulled") == contents(published.release)


def test_a_mistaken_pull_says_what_to_do(published, pulled, tmp_path):
    assert "is in use" in refusal(tmp_path, "pull", published.url, "--out", pulled)
    assert "git cannot clone it" in refusal(tmp_path, "pull", "nowhere", "--out", "new")
    said = refusal(tmp_path, "pull", published.url, "--version", "2", "--out", "new")
    assert "Choose one of: v1.0.0" in said
    assert not list(tmp_path.iterdir())
