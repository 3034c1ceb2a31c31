"""Which key goes to which server."""

import pytest
from pydantic import ValidationError

from engines.asking import answers, request
from engines.servers import ScriptedServer, error
from patsynth.project import paths
from patsynth.project.params import checked
from patsynth.project.yaml_files import load_yaml
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_gen.engines import open_engine
from patsynth_gen.engines.server import access


def at(url, **settings):
    return EngineSettings(engine="server", model="writer", url=url, **settings)


def test_of_two_servers_each_gets_only_the_key_that_it_names(server, memo, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "of-somebody")
    monkeypatch.setenv("SECOND_KEY", "of-the-second")
    content = load_yaml(paths.TEMPLATE / paths.PARAMS, with_comments=False)
    generators = content["generators"]
    generators["first"] = generators["server"] | {"url": server.url, "model": "first"}
    assert access.api_key(checked(content).generators["first"]) == "of-somebody"

    with ScriptedServer() as second:
        own = {"url": second.url, "api_key_env": "SECOND_KEY"}
        generators["second"] = generators["server"] | own
        for name in ("first", "second"):
            answers(open_engine(checked(content).generators[name], memo), [request()])
    assert "Authorization" not in server.headers[0]
    assert second.headers[0]["Authorization"] == "Bearer of-the-second"


def test_what_openai_issued_goes_to_openai_alone(client, server, monkeypatch):
    account = {"OPENAI_API_KEY": "sk-proj-1", "OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "pr-1"}
    for name, value in account.items():
        monkeypatch.setenv(name, value)
    server.script = lambda _: error(401)
    with pytest.raises(GenerationError, match=r"sent no key.*`api_key_env`"):
        answers(client(), [request()])
    assert not any(value in str(server.headers[0]) for value in account.values())
    assert access.headers(at("https://api.openai.com/v1")) == {
        "Authorization": "Bearer sk-proj-1",
        "OpenAI-Organization": "org-1",
        "OpenAI-Project": "pr-1",
    }


def test_a_named_variable_must_be_set(client, server):
    with pytest.raises(GenerationError, match="NOT_SET_HERE is not set"):
        answers(client(api_key_env="NOT_SET_HERE"), [request()])
    assert server.bodies == []


def test_a_key_in_place_of_its_variable_is_refused_and_not_repeated():
    with pytest.raises(ValidationError, match="not the key") as caught:
        at("http://127.0.0.1:1/v1", api_key_env="sk-s3cret")
    assert "s3cret" not in str(caught.value)


def test_azures_target_address_is_taken_as_copied(client, server, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "abc")
    server.path = "/openai/deployments/gpt/chat/completions?api-version=2025-01-01-preview"
    url = server.url.removesuffix("/v1") + server.path
    answers(client(url=url, api_key_env="AZURE_KEY"), [request()])
    assert (server.headers[0]["api-key"], server.headers[0]["Authorization"]) == ("abc", None)


def test_a_bare_azure_endpoint_means_its_v1_api():
    url = access.chat_url(at("https://example.openai.azure.com/"))
    assert url == "https://example.openai.azure.com/openai/v1/chat/completions"
