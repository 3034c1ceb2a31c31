"""Finished work, kept by content: completions, embeddings and the scores of cells."""

import hashlib
import io
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from patsynth_core.errors import InputError
from patsynth_core.progress import note

MEMO_FORMAT = 1
WAIT_FOR_WRITERS_SECONDS = 120


def content_key(*parts: object) -> str:
    """A digest of values that JSON can hold. Stored keys depend on it, so it never changes."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def stable_seed(*parts: object) -> int:
    """A 31-bit number that depends on the values alone."""
    return int(content_key(*parts)[:8], 16) >> 1


class Memo:
    """A SQLite file that several processes may share. Each write lands whole or not at all."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._locks = path.parent / "locks"
        self._database = sqlite3.connect(path, timeout=WAIT_FOR_WRITERS_SECONDS)
        try:
            (found,) = self._database.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is damaged ({error}): move it away and run again.") from error
        if found > MEMO_FORMAT:
            raise InputError(f"{path} was written by a newer patsynth: upgrade patsynth.")
        if found == 0:
            self._database.executescript(
                "CREATE TABLE IF NOT EXISTS entries"
                " (kind TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (kind, key));"
                f"PRAGMA user_version = {MEMO_FORMAT};"
            )

    def close(self) -> None:
        self._database.close()

    def get(self, kind: str, key: str) -> bytes | None:
        query = "SELECT value FROM entries WHERE kind = ? AND key = ?"
        row = self._database.execute(query, (kind, key)).fetchone()
        return None if row is None else bytes(row[0])

    def put(self, kind: str, entries: Iterable[tuple[str, bytes]]) -> None:
        rows = [(kind, key, value) for key, value in entries]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def get_arrays(self, kind: str, key: str) -> dict[str, NDArray[Any]] | None:
        stored = self.get(kind, key)
        return None if stored is None else dict(np.load(io.BytesIO(stored), allow_pickle=False))

    def put_arrays(self, kind: str, key: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **arrays)
        self.put(kind, [(key, buffer.getvalue())])

    @contextmanager
    def turn_with(self, model: str) -> Iterator[None]:
        """One process at a time asks a model, so that the next finds its answers here.

        The system frees the lock of a process that is killed.
        """
        lock = FileLock(self._locks / content_key(model))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            note(f"Waiting for another run that is using {model}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def sizes(self) -> dict[str, tuple[int, int]]:
        """The number of entries of each kind, and the bytes in their values."""
        query = "SELECT kind, count(*), sum(length(value)) FROM entries GROUP BY kind"
        return {kind: (count, size) for kind, count, size in self._database.execute(query)}

    def prune(self, kinds: Iterable[str]) -> None:
        """Delete every entry of these kinds, and give their space back to the disk."""
        try:
            with self._database:
                self._database.executemany("DELETE FROM entries WHERE kind = ?", zip(kinds))
            self._database.execute("VACUUM")
        except sqlite3.OperationalError as error:
            raise InputError(
                f"The memo cannot be pruned ({error}). Let other runs finish, and check that its "
                "disk is writable and has room for a copy of what stays."
            ) from error
