import shutil
from contextlib import chdir

import pytest

from patsynth.project import Project
from patsynth.project.code import code_digests
from patsynth.project.params import checked
from patsynth.project.paths import TEMPLATE
from patsynth.project.yaml_files import load_yaml
from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines.store import CompletionStore
from projects import set_params

REQUEST = Request(prompt="Invent a cane.", max_tokens=20, temperature=0.8, seed=1)
PARAMS = load_yaml(TEMPLATE / "params.yaml", with_comments=False)


@pytest.fixture
def memo(tmp_path):
    return Memo(tmp_path / "memo")


def server(port, **settings):
    return {"engine": "server", "model": "default", "url": f"http://127.0.0.1:{port}/v1"} | settings


def reply(memo, settings, new):
    """The remembered reply, or else `new`, which is then stored."""
    store = CompletionStore(settings, memo)
    if store.get(key := store.key(REQUEST)) is None:
        store.put({key: Completion(text=new, finish="stop")})
    return store.get(key).text


def replies(memo, asked, **generators):
    """What each of the generators in `asked` gets. A server answers with its port."""
    params = checked(PARAMS | {"generators": PARAMS["generators"] | generators})
    entries = [params.generators[name] for name in asked]
    return [reply(memo, each, each.url.split(":")[2].removesuffix("/v1")) for each in entries]


def test_two_servers_of_one_model_name_keep_their_own_replies_wherever_they_move(memo):
    assert replies(memo, "ab", a=server(1), b=server(2)) == ["1", "2"]
    assert replies(memo, "ba", b=server(1), a=server(3)) == ["2", "1"]
    assert replies(memo, "b", b=server(4)) == ["2"]
    assert replies(memo, "c", c=server(5)) == ["5"]


def test_generators_of_one_server_share_replies_until_they_part(memo):
    assert replies(memo, "a", a=server(1)) == ["1"]
    assert replies(memo, "ab", a=server(2), b=server(2)) == ["1", "1"]
    assert replies(memo, "ab", a=server(3), b=server(3)) == ["1", "1"]
    assert replies(memo, "ab", a=server(4), b=server(3)) == ["4", "1"]
    assert replies(memo, "c", c=server(3)) == ["1"]


def test_a_new_generator_at_a_port_that_another_left_gets_nothing_of_its(memo):
    replies(memo, "a", a=server(1))
    params = checked(
        PARAMS | {"generators": PARAMS["generators"] | {"a": server(2), "b": server(1)}}
    )
    assert reply(memo, params.generators["b"], "new") == "new"


def test_the_user_can_set_the_identity(memo):
    assert replies(memo, "a", a=server(1)) == ["1"]
    assert replies(memo, "a", a=server(2, identity=2)) == ["2"]
    assert replies(memo, "b", b=server(3, identity="2")) == ["2"]


def test_a_reply_from_before_identities_goes_to_one_generator_and_not_to_its_later_twin(memo):
    reply(memo, EngineSettings(**server(1)), "old")
    assert replies(memo, "bac", a=server(1), b=server(2), c=server(3, seed=9)) == ["2", "old", "3"]
    assert replies(memo, "a", a=server(4)) == ["old"]


def test_a_folder_is_known_by_its_content(memo, tmp_path):
    folder = tmp_path / "model"
    settings, weights = EngineSettings(model=str(folder)), folder / "model.safetensors"
    reply(memo, settings, "old")
    folder.mkdir()
    weights.write_text("first")
    assert reply(memo, settings, "new") == "old"
    copy = shutil.copytree(folder, tmp_path / "copy")
    weights.write_text("second")
    assert reply(memo, settings, "new") == "new"
    assert reply(memo, EngineSettings(model=str(copy)), "newer") == "old"


def test_new_weights_in_a_folder_make_the_generation_stale(tmp_path):
    shutil.copyfile(TEMPLATE / "params.yaml", tmp_path / "params.yaml")
    set_params(tmp_path, {"generators.smollm2_360m.model": "model"})
    (tmp_path / "model").mkdir()
    digests = []
    for weights in ("first", "second"):
        (tmp_path / "model/model.safetensors").write_text(weights)
        with chdir(tmp_path):
            digests.append(code_digests(Project(tmp_path)).items())
    assert [path.name for path, _ in digests[0] - digests[1]] == ["gen"]
