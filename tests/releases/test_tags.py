import signal
import sys

import pytest
from gto.api import find_latest_version, find_versions_in_stage

from patsynth.project.tools import ensure_identity, git
from patsynth.release.tags import Registry, version_name
from patsynth_core.errors import InputError, PatsynthError
from projects import command

pytestmark = pytest.mark.slow


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init")
    ensure_identity(tmp_path)
    for version in ("v1.9.0", "v1.10.0"):
        git(tmp_path, "commit", "--allow-empty", "--message", version)
        Registry(tmp_path).register(version, ["model", "corpus"], "A release")
    return tmp_path


def test_versions_are_ordered_as_numbers(repository):
    assert Registry(repository).find(None) == "v1.10.0"
    assert find_latest_version(str(repository), "corpus").version == "v1.10.0"


def test_a_version_whose_last_tag_fails_leaves_none(repository):
    git(repository, "commit", "--allow-empty", "--message", "Next")
    with pytest.raises(PatsynthError):
        Registry(repository).register("v2.0.0", ["model", "no name"], "A release")
    assert "v2.0.0" not in git(repository, "tag")


KILLED = """
import os, pathlib, signal
import gto.api
from patsynth.release.tags import Registry

gto.api.register = gto.api.assign = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
Registry(pathlib.Path()).{}
"""


@pytest.mark.parametrize(
    "step", ["register('v2.0.0', ['model'], 'A release')", "promote('v1.10.0', 'prod')"]
)
def test_a_kill_between_two_tags_leaves_none(repository, step):
    Registry(repository).promote("v1.9.0", "prod")
    git(repository, "commit", "--allow-empty", "--message", "Next")
    before = git(repository, "tag")
    killed = command(repository, sys.executable, "-c", KILLED.format(step), check=False)
    assert killed.returncode == -signal.SIGKILL
    assert git(repository, "tag") == before


def test_tags_are_the_users_own_and_mark_a_detached_head(repository):
    git(repository, "config", "user.name", "An analyst")
    git(repository, "checkout", "--detach")
    git(repository, "commit", "--allow-empty", "--message", "Next")
    Registry(repository).register("v2.0.0", ["model"], "A release")
    assert Registry(repository).versions["v2.0.0"].commit == git(repository, "rev-parse", "HEAD")
    taggers = git(repository, "tag", "--points-at", "HEAD", "--format=%(taggername)")
    assert taggers.splitlines() == ["An analyst"] * 2


def test_gto_agrees_after_promotions_and_a_rollback(repository):
    for version in ("v1.9.0", "v1.10.0", "v1.10.0", "v1.9.0"):
        Registry(repository).promote(version, "prod")
        assert Registry(repository).find("prod") == version
        for artifact in ("model", "corpus"):
            found = find_versions_in_stage(str(repository), artifact, "prod")
            assert [each.version for each in found] == [version]


@pytest.mark.parametrize(
    ("version", "stage", "message"),
    [
        ("v3.0.0", "prod", "no release"),
        ("v1.9.0", "Prod 1", "lower case"),
        ("v1.9.0", "v2", "lower"),
    ],
)
def test_a_mistaken_promotion_is_refused(repository, version, stage, message):
    with pytest.raises(InputError, match=message):
        Registry(repository).promote(version, stage)


@pytest.mark.parametrize("typed", ["", "latest", "v1.0.0.0", "v01.0.0", "--force"])
def test_what_is_no_version_is_refused(typed):
    with pytest.raises(InputError, match="three numbers"):
        version_name(typed)
