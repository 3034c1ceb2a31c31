"""A hub on loopback with a gated model, and one that is published as a pickle."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from huggingface_hub import constants

from patsynth_core import hub
from patsynth_core.errors import SettingsError
from projects import command

MAIN, CONVERSION = "a" * 40, "b" * 40
FILES = {
    "old/pickled/resolve/main": {"config.json", "pytorch_model.bin"},
    f"old/pickled/resolve/{CONVERSION}": {"config.json", "model.safetensors"},
    "old/unconverted/resolve/main": {"config.json", "pytorch_model.bin"},
}
LOAD = """
from huggingface_hub import hf_hub_download
from patsynth_core.hub import check_available
print(hf_hub_download("old/pickled", "model.safetensors", revision=check_available("old/pickled")))
"""


def pull(number, author):
    about = {"title": "Adding safetensors", "status": "open", "isPullRequest": True}
    repo = {"name": "old/pickled", "type": "model"}
    when = {"createdAt": "2025-01-01T00:00:00.000Z"}
    return about | when | {"num": number, "author": {"name": author}, "repo": repo}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path).partition("?")[0].strip("/")
        folder, _, name = path.rpartition("/")
        status, body, headers = 200, {}, {}
        if path.endswith("/discussions"):
            pulls = [pull(9, "stranger"), pull(7, hub.CONVERTER)] if "pickled" in path else []
            body = {"count": len(pulls), "start": 0, "discussions": pulls}
        elif path == "api/models/old/pickled/revision/refs/pr/7":
            body = {"id": "old/pickled", "sha": CONVERSION}
        elif path.startswith("closed/"):
            status, headers = 401, {"X-Error-Code": "GatedRepo"}
        elif name in FILES.get(folder, ()):
            headers = {"X-Repo-Commit": CONVERSION if CONVERSION in path else MAIN, "ETag": '"1"'}
        else:
            status = 404
            headers = {"X-Error-Code": "EntryNotFound" if folder in FILES else "RepoNotFound"}
        data = json.dumps(body).encode()
        self.send_response(status)
        for header, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(data if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        yield url
        server.shutdown()


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        ("closed/model", "gated.*HF_TOKEN"),
        ("misspelt/model", "no such folder, model or revision"),
        ("old/unconverted", "pickle.*`revision`"),
    ],
)
def test_a_model_that_cannot_be_had_gets_its_remedy(endpoint, model, remedy):
    with pytest.raises(SettingsError, match=remedy):
        hub.check_available(model)


def test_a_pickled_model_is_pinned_to_the_hubs_conversion_and_found_offline(endpoint, tmp_path):
    online = os.environ | {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(tmp_path)}
    for environment in (online, online | {"HF_HUB_OFFLINE": "1"}):
        path = command(tmp_path, sys.executable, "-c", LOAD, env=environment).stdout
        assert path.endswith(f"{CONVERSION}/model.safetensors\n")
