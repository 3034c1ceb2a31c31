import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo, content_key
from patsynth_core.salvage import PAGE, readable_rows
from projects import init, patsynth

REPLIES = {content_key(n): Random(n).randbytes(300) for n in range(200)}
FORMAT_1 = Path(__file__).parents[1] / "stored/format_1/memo.sql"


def filled(path, *, old=False):
    if old:
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(FORMAT_1.read_text())
            database.executemany("INSERT INTO entries VALUES ('completion', ?, ?)", REPLIES.items())
    else:
        with closing(Memo(path)) as memo:
            memo.put("completion", REPLIES.items())
    return path


def found(memo):
    return {key: value for key in REPLIES if (value := memo.get("completion", key))}


def still_whole(content):
    return {key: value for key, value in REPLIES.items() if key.encode() + value in content}


@given(st.lists(st.integers(0, 3 * PAGE) | st.integers(PAGE - 50, PAGE), min_size=1, max_size=6))
def test_pages_give_the_rows_that_sqlite_wrote(tmp_path_factory, sizes):
    path = tmp_path_factory.mktemp("pages") / "file"
    rows = [[b"%d" % number, Random(size).randbytes(size)] for number, size in enumerate(sizes)]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE anything (a, b)")
        database.executemany("INSERT INTO anything VALUES (?, ?)", rows)
    assert sorted(readable_rows(path)) == rows


@pytest.mark.parametrize("old", [False, True], ids=["format 2", "format 1"])
def test_whichever_page_is_lost_every_reply_on_the_others_is_saved(tmp_path, old):
    sound = filled(tmp_path / "sound", old=old).read_bytes()
    for start in range(0, len(sound), PAGE):
        noise = Random(start).randbytes(PAGE)
        (path := tmp_path / f"{start}.sqlite").write_bytes(
            content := sound[:start] + noise + sound[start + PAGE :]
        )
        with closing(Memo(path)) as memo:
            assert found(memo) == still_whole(content)
            memo.put("completion", REPLIES.items())
            assert found(memo) == REPLIES


def test_no_changed_byte_gives_a_wrong_reply(tmp_path):
    sound, random = filled(tmp_path / "sound").read_bytes(), Random(0)
    for number in range(30):
        content = bytearray(sound)
        for place in random.sample(range(100, len(sound)), 20):
            content[place] ^= 1 << random.randrange(8)
        (path := tmp_path / f"{number}.sqlite").write_bytes(content)
        with closing(Memo(path)) as memo:
            assert found(memo).items() <= REPLIES.items()
            memo.repair()
            assert len(found(memo).items() & REPLIES.items()) >= len(REPLIES) - 40


def test_a_run_that_has_the_memo_open_follows_a_rebuild_by_another(tmp_path):
    path = filled(tmp_path / "memo.sqlite")
    first, second = Memo(path), Memo(path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE entries SET value = 'spoiled' WHERE rowid = 1")
    first.repair()
    second.put("completion", [("new", b"reply")])
    assert (first.get("completion", "new"), len(found(first))) == (b"reply", len(REPLIES) - 1)


def test_prune_mends_a_file_that_was_cut_short(tmp_path):
    project = init(tmp_path / "project", "--preset", "instant")
    path = filled(project / ".memo/memo.sqlite")
    path.write_bytes(content := path.read_bytes()[: 12 * PAGE])
    assert "the memo was damaged" in patsynth(project, "memo", "--prune").stderr
    assert found(Memo(path)) == still_whole(content) != {}
    assert not patsynth(project, "memo", "--prune").stderr


def test_a_damaged_embedding_is_computed_again(tmp_path, monkeypatch):
    vector, path = np.array([0.6, 0.8], "<f4"), tmp_path / "memo.sqlite"
    monkeypatch.setattr(
        "patsynth_core.embeddings.runtime_for",
        lambda *_: lambda texts: np.array([vector] * len(texts)),
    )
    Embedder("model", memo := Memo(path))(["flipped", "before checksums"])
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE entries SET value = ?", [(-vector).tobytes()])
    memo.put("embedding", [(content_key("model", "before checksums"), (vector / 2).tobytes())])
    assert (Embedder("model", memo)(["flipped", "before checksums"]) == vector).all()
