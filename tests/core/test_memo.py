import hashlib
import sqlite3

import pytest

from patsynth_core import embeddings
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import InputError, SettingsError
from patsynth_core.files import replacing
from patsynth_core.memo import Memo, content_key
from patsynth_core.settings import DEFAULT_EMBEDDER


def test_keys_are_the_digest_of_compact_sorted_json():
    expected = hashlib.sha256(b'["a",{"x":1,"y":[2.5,null]}]').hexdigest()
    assert content_key("a", {"y": (2.5, None), "x": 1}) == expected


def test_a_newer_memo_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer patsynth"):
        Memo(tmp_path / "newer")


def test_embeddings_are_computed_once(tmp_path, monkeypatch):
    texts, memo = (
        ["A folding wheelchair", "A hearing aid", "A folding wheelchair"],
        Memo(tmp_path / "m"),
    )
    vectors = Embedder(DEFAULT_EMBEDDER, memo)(texts)
    monkeypatch.setattr(embeddings, "runtime_for", lambda *_: pytest.fail("loaded again"))
    assert (Embedder(DEFAULT_EMBEDDER, memo)(texts[1:]) == vectors[1:]).all()


def test_a_folder_that_is_no_embedder_is_named(tmp_path):
    with pytest.raises(SettingsError, match=tmp_path.name):
        Embedder(str(tmp_path))(["text"])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")

    def fail():
        with replacing(path) as draft:
            draft.write_text("half")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fail()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_folder_that_cannot_take_its_place_leaves_the_old_one(tmp_path, monkeypatch):
    def write(text):
        with replacing(tmp_path / "model") as draft:
            draft.mkdir()
            (draft / "card").write_text(text)

    def refuse(*_):
        raise OSError("interrupted")

    write("first")
    write("second")
    monkeypatch.setattr(type(tmp_path), "replace", refuse)
    with pytest.raises(OSError, match="interrupted"):
        write("third")
    assert [(each / "card").read_text() for each in tmp_path.iterdir()] == ["second"]
