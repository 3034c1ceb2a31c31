import os
import socket
import sys

from patsynth_core.embeddings import Embedder
from patsynth_core.hub import cached_commit
from patsynth_core.settings import DEFAULT_EMBEDDER
from projects import command

OFFLINE = """
import sys
from patsynth_core.embeddings import Embedder
print(Embedder(sys.argv[1])(["a stent"]).shape)
"""


def test_a_hub_that_does_not_answer_leaves_loading_to_the_cache(tmp_path):
    Embedder(DEFAULT_EMBEDDER)(["a stent"])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        said = command(tmp_path, sys.executable, "-c", OFFLINE, DEFAULT_EMBEDDER, env=environment)
    assert said.stdout == "(1, 384)\n"
    assert "Retrying" not in said.stderr


def test_a_downloaded_model_has_a_commit_and_a_folder_has_none(tmp_path):
    Embedder(DEFAULT_EMBEDDER)(["a stent"])
    assert len(cached_commit(DEFAULT_EMBEDDER, None)) == 40
    assert cached_commit(str(tmp_path), None) is None
