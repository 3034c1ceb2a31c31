import re

import pytest

from engines.servers import ScriptedServer, error, reply
from patsynth_core.errors import SettingsError
from patsynth_experiment import doctor
from projects import patsynth


def states(result):
    found = re.findall(r"^(\S+ \S.*?) +(works|broken|unavailable) +(.*)$", result.stdout, re.M)
    return {part: (state, detail) for part, state, detail in found}


@pytest.fixture
def no_models(monkeypatch):
    def offline(model):
        raise SettingsError(f"{model} is not downloaded yet.")

    monkeypatch.setattr(doctor, "check_available", offline)


@pytest.mark.slow
def test_what_this_machine_can_run_works(tmp_path):
    found = states(patsynth(tmp_path, "doctor"))
    for part in ("kernel_ridge", "encoder", "instruction"):
        assert found[f"classifier {part}"][0] == "works"
    assert re.match(r"writes \d+ tokens a second", found["engine transformers"][1])
    assert "--url" in found["engine server"][1]


def test_a_projects_server_is_tried_and_what_is_absent_is_no_fault(toy_project, no_models):
    with ScriptedServer() as server:
        project = toy_project("--url", server.url, "--model", "writer")
        found = states(patsynth(project, "doctor"))
        assert found["engine server, server"][0] == "works"
        assert "ignores JSON schemas" in found["engine server, server"][1]
        assert found["classifier encoder"][0] == "unavailable"

        server.script = lambda _: reply("A pump.", usage=(2046, 5))
        assert "silently cut to 2,046" in patsynth(project, "doctor").stdout

        server.script = lambda _: error(404)
        state, remedy = states(patsynth(project, "doctor"))["engine server, server"]
    assert state == "unavailable"
    assert "check `model`" in remedy


def test_something_installed_that_fails_gives_status_1(tmp_path, no_models, monkeypatch):
    def damaged(settings):
        raise ImportError("libtorch.so: undefined symbol")

    monkeypatch.setattr(doctor, "_classify", damaged)
    result = patsynth(tmp_path, "doctor", check=False)
    assert result.exit_code == 1
    assert states(result)["classifier encoder"][0] == "broken"
    assert "engine vllm" in states(result)
