"""Releases through a real S3 server, and as people without patsynth get them."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.metadata import version

import datasets
import pytest
from s3fs import S3FileSystem

from projects import command, patsynth, read_json, read_lines, set_params
from releases.publishing import contents, finish, leaks, refusal, stored_object

pytestmark = pytest.mark.slow

KEY, SECRET = "tester", "only-for-this-test"


@contextmanager
def s3_server(folder):
    """Yields the endpoint. `rclone` must be on PATH: see .ci/install-rclone.

    The server caches its listings, so delete objects through it and not on disk. With
    `--dir-cache-time=0` it would spin on every core from the first upload on.
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        host, port = probe.getsockname()
    options = ["--addr", f"{host}:{port}", "--auth-key", f"{KEY},{SECRET}"]
    server = subprocess.Popen(["rclone", "serve", "s3", folder, *options])
    try:
        while server.poll() is None:
            with suppress(ConnectionRefusedError), socket.create_connection((host, port)):
                break
            time.sleep(0.1)
        yield f"http://{host}:{port}"
    finally:
        server.kill()
        server.wait()


def release_twice(project):
    """Returns the files of v1 and of v2, both pushed only afterwards."""
    patsynth(project, "release", "v1.0.0")
    first = contents(project / "release")
    set_params(project, {"classifiers.kernel_ridge.penalties": [5]})
    patsynth(finish(project), "release", "v2.0.0", "--with-paraphrases")
    second = contents(project / "release")
    for name in ("corpus/corpus.parquet", "model/classifier.safetensors"):
        assert first[name] != second[name]
    command(project, "dvc", "push", "--all-tags")
    return first, second


def test_two_versions_through_s3_and_its_faults(project, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    bucket = tmp_path / "s3/bucket"
    bucket.mkdir(parents=True)

    def pull(*arguments, check=True):
        return command(tmp_path, "patsynth", "pull", project.as_uri(), *arguments, check=check)

    def failure():
        result = pull("--out", "never", check=False)
        assert result.returncode == 1
        assert "Traceback" not in result.stderr
        assert not list(tmp_path.glob("*never*"))
        return result.stderr

    with s3_server(bucket.parent) as endpoint:
        command(project, "dvc", "remote", "add", "--default", "storage", "s3://bucket")
        command(project, "dvc", "remote", "modify", "storage", "endpointurl", endpoint)
        first, second = release_twice(project)
        assert leaks(project, bucket) == []
        pull("--version", "v1.0.0", "--out", "first")
        pull("--out", "second")
        assert (contents(tmp_path / "first"), contents(tmp_path / "second")) == (first, second)
        command(tmp_path, "git", "clone", project, "clone")
        command(tmp_path / "clone", "dvc", "pull", "release")
        assert contents(tmp_path / "clone/release") == second

        stored = stored_object(bucket, second["corpus/corpus.parquet"])
        stored.write_bytes(stored.read_bytes()[::-1])
        assert "corpus/corpus.parquet of v2.0.0 is damaged" in failure()
        storage = S3FileSystem(endpoint_url=endpoint)
        storage.rm(stored.relative_to(bucket.parent).as_posix())
        said = failure()
        assert "corpus/corpus.parquet of v2.0.0 is missing" in said
        storage.rm("bucket/" + re.search(r"files/md5/\S+\.dir", said)[0])
        command(project, "dvc", "push", "--all-tags")
        pull("--out", "mended")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        assert "Forbidden" in failure()
    assert "cannot be read from the remote s3://bucket (Could not connect" in failure()


def test_plain_datasets_tells_two_versions_apart(project, tmp_path):
    command(project, "dvc", "remote", "add", "--default", "storage", tmp_path / "remote")
    release_twice(project)
    for name in ("v1.0.0", "v2.0.0"):
        patsynth(project, "pull", ".", "--version", name, "--out", tmp_path / name)
        folder = tmp_path / name / "corpus"
        corpus = datasets.load_dataset(str(folder), split="train", cache_dir=tmp_path / "cache")
        assert corpus.to_list() == read_lines(folder / "corpus.jsonl")


def test_versions_are_listed_promoted_and_compared(project, tmp_path):
    command(project, "dvc", "remote", "add", "--default", "storage", tmp_path / "remote")
    first, _ = release_twice(project)
    patsynth(project, "promote", "v1.0.0", "prod")
    _, newer, older = map(
        str.split, patsynth(tmp_path, "releases", project.as_uri()).stdout.splitlines()
    )
    verdict = read_json(project / "metrics.json")["verdict"]
    assert (newer[0], newer[2], older[0], older[-1]) == ("v2.0.0", verdict, "v1.0.0", "prod")
    patsynth(tmp_path, "pull", project.as_uri(), "--version", "prod", "--out", "prod")
    assert contents(tmp_path / "prod") == first
    staged = ["artifacts", "get", project.as_uri(), "model", "--stage", "prod", "--out", "model"]
    command(tmp_path, "dvc", *staged)
    assert contents(tmp_path / "model") == contents(tmp_path / "prod/model")
    command(project, "dvc", "plots", "diff", "v1.0.0", "v2.0.0")
    page = (project / "dvc_plots/index.html").read_text()
    assert '"rev": "v1.0.0"' in page
    assert '"rev": "v2.0.0"' in page


def test_a_remote_that_is_added_after_the_release_is_found(project, tmp_path):
    patsynth(project, "release", "v1.0.0")
    assert "names no remote" in refusal(tmp_path, "pull", project.as_uri(), "--out", "pulled")
    command(project, "dvc", "remote", "add", "--default", "storage", tmp_path / "remote")
    command(project, "git", "commit", "-m", "Remote", ".dvc/config")
    command(project, "dvc", "push", "--all-tags")
    patsynth(tmp_path, "pull", project.as_uri(), "--out", "pulled")
    assert contents(tmp_path / "pulled") == contents(project / "release")


READER = """
import importlib.util, sys
import datasets, dvc.api

assert importlib.util.find_spec("patsynth") is None
text = dvc.api.read("release/corpus/corpus.jsonl", repo=sys.argv[1], rev="v1.0.0")
corpus = datasets.load_dataset("got", split="train", cache_dir="cache")
print(len(text.splitlines()), sum(corpus["synthetic"]))
"""


def test_plain_dvc_and_datasets_need_no_patsynth(published, tmp_path):
    python, dvc = tmp_path / "venv/bin/python", tmp_path / "venv/bin/dvc"
    pins = [f"{name}=={version(name)}" for name in ("dvc", "datasets")]
    command(tmp_path, "uv", "venv", "--python", sys.executable, "venv")
    command(tmp_path, "uv", "pip", "install", "--python", python, *pins)
    reader, url = tmp_path / "reader", published.url
    command(tmp_path, "git", "init", reader)
    command(reader, dvc, "init")
    command(reader, dvc, "get", url, "release/corpus", "--rev", "v1.0.0", "--out", "got")
    command(reader, dvc, "import", url, "release/corpus", "--rev", "v1.0.0", "--out", "imported")
    command(reader, dvc, "artifacts", "get", url, "corpus", "--rev", "v1.0.0", "--out", "artifact")
    for name in ("got", "imported", "artifact"):
        assert contents(reader / name) == contents(published.release / "corpus")
    rows = len(read_lines(published.release / "corpus/corpus.jsonl"))
    assert command(reader, python, "-I", "-c", READER, url).stdout == f"{rows} {rows}\n"


def test_a_colleague_with_the_private_parts_reproduces_the_release(published, tmp_path):
    clone = tmp_path / "clone"
    command(tmp_path, "git", "clone", "--branch", "v1.0.0", published.url, clone)
    for private in ("data/input", "data/decisions", ".memo"):
        shutil.copytree(published.project / private, clone / private)
    command(clone, "patsynth", "run")
    patsynth(clone, "release", "v1.0.1")
    for name in ("corpus/corpus.jsonl", "model/classifier.safetensors"):
        assert contents(clone / "release")[name] == contents(published.release)[name]
