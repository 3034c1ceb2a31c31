"""Finished work, kept by content: completions, embeddings and the scores of cells."""

import hashlib
import io
import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from patsynth_core.errors import InputError
from patsynth_core.files import replacing
from patsynth_core.progress import note
from patsynth_core.salvage import readable_rows

MEMO_FORMAT = 2
WAIT_FOR_WRITERS_SECONDS = 120
INSERT = "INSERT OR REPLACE INTO entries VALUES (?1, ?2, ?3, checksum(?1, ?2, ?3))"
# Damage can turn a column into another type, or into text that cannot be decoded.
CHECKSUM = "checksum(CAST(kind AS BLOB), CAST(key AS BLOB), CAST(value AS BLOB))"
# A plain error is what a damaged header or schema gives, since the queries themselves are fixed.
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

Found = TypeVar("Found")


def content_key(*parts: object) -> str:
    """A digest of values that JSON can hold. Stored keys depend on it, so it never changes."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def stable_seed(*parts: object) -> int:
    """A 31-bit number that depends on the values alone."""
    return int(content_key(*parts)[:8], 16) >> 1


def _checksum(*columns: str | bytes | None) -> bytes:
    parts = (each.encode() if isinstance(each, str) else each or b"" for each in columns)
    return hashlib.sha256(b"\0".join(parts)).digest()[:8]


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=WAIT_FOR_WRITERS_SECONDS)
    database.create_function("checksum", 3, _checksum, deterministic=True)
    return database


def _migrate(database: sqlite3.Connection) -> int:
    """Bring a new or older file to this format, in one transaction. Returns its format."""

    def found() -> int:
        return int(database.execute("PRAGMA user_version").fetchone()[0])

    if found() < MEMO_FORMAT:
        with database:
            database.execute("BEGIN IMMEDIATE")
            if found() < MEMO_FORMAT:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS entries"
                    " (kind TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (kind, key))"
                )
                database.execute("ALTER TABLE entries ADD COLUMN checksum BLOB")
                database.execute(f"UPDATE entries SET checksum = {CHECKSUM}")
                database.execute(f"PRAGMA user_version = {MEMO_FORMAT}")
    return found()


def _sound_entries(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """What a damaged file still holds. In one of format 1, no row has a checksum to fail."""

    def is_sound(row: list[bytes]) -> bool:
        return len(row) == 4 and row[3] == _checksum(*row[:3])

    has_checksums = any(map(is_sound, readable_rows(path)))
    for row in readable_rows(path):
        if is_sound(row) if has_checksums else len(row) == 3:
            with suppress(UnicodeDecodeError):
                yield row[0].decode(), row[1].decode(), row[2]


class Memo:
    """A SQLite file that several processes may share. Each write lands whole or not at all.

    An entry that fails its checksum counts as missing. A file that SQLite cannot read is rebuilt
    from its sound entries.
    """

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._locks = path.absolute(), path.absolute().parent / "locks"
        self._database, self._file = _connect(path), self._file_number()
        if self._run(_migrate) > MEMO_FORMAT:
            raise InputError(f"{path} was written by a newer patsynth: upgrade patsynth.")

    def close(self) -> None:
        self._database.close()

    def _file_number(self) -> int | None:
        return self._path.stat().st_ino if self._path.exists() else None

    def _run(self, action: Callable[[sqlite3.Connection], Found]) -> Found:
        try:
            return action(self._database)
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code not in DAMAGE and self._file == self._file_number():
                raise InputError(
                    f"The memo {self._path} cannot be used ({error}). Let other runs finish, and "
                    "check that its disk is writable and has room for a copy of it."
                ) from error
        self._rebuild()
        return action(self._database)

    def _rebuild(self) -> None:
        """Replace the file by one with its sound entries, unless another process just did."""
        self.close()
        with FileLock(self._locks / "rebuilding"):
            if self._file == self._file_number():
                kept = self._path.with_suffix(".damaged")
                shutil.copyfile(self._path, kept)
                with replacing(self._path) as draft, closing(_connect(draft)) as new:
                    _migrate(new)
                    with new:
                        saved = new.executemany(INSERT, _sound_entries(kept)).rowcount
                note(
                    f"Warning: the memo was damaged. Its {saved:,} sound entries are saved, and "
                    f"the rest is computed again when it is needed. You can delete {kept}."
                )
            self._database, self._file = _connect(self._path), self._file_number()
            _migrate(self._database)

    def _read(self, query: str, *values: str) -> list[Any]:
        return self._run(lambda database: database.execute(query, values).fetchall())

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        listed = list(rows)

        def write(database: sqlite3.Connection) -> None:
            with database:
                database.executemany(statement, listed)

        self._run(write)

    def get(self, kind: str, key: str) -> bytes | None:
        columns = "CAST(value AS BLOB), CAST(checksum AS BLOB)"
        rows = self._read(f"SELECT {columns} FROM entries WHERE kind = ? AND key = ?", kind, key)
        return next(
            (value for value, stored in rows if stored == _checksum(kind, key, value)), None
        )

    def put(self, kind: str, entries: Iterable[tuple[str, bytes]]) -> None:
        self._write(INSERT, ((kind, key, value) for key, value in entries))

    def delete(self, kind: str, keys: Iterable[str]) -> None:
        self._write("DELETE FROM entries WHERE kind = ? AND key = ?", ((kind, key) for key in keys))

    def rename(self, kind: str, key: str, new_key: str) -> None:
        """Move a sound entry to another key."""
        self._write(
            "UPDATE OR REPLACE entries SET key = ?3, checksum = checksum(?1, ?3, value)"
            f" WHERE kind = ?1 AND key = ?2 AND checksum = {CHECKSUM}",
            [(kind, key, new_key)],
        )

    def repair(self) -> None:
        """Read every page and entry, and rebuild the file if any is damaged."""
        unsound = f"SELECT 1 FROM entries WHERE checksum IS NOT {CHECKSUM} LIMIT 1"
        check = "SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok' LIMIT 1"
        if self._read(check) or self._read(unsound):
            self._rebuild()

    def get_arrays(self, kind: str, key: str) -> dict[str, NDArray[Any]] | None:
        stored = self.get(kind, key)
        return None if stored is None else dict(np.load(io.BytesIO(stored), allow_pickle=False))

    def put_arrays(self, kind: str, key: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **arrays)
        self.put(kind, [(key, buffer.getvalue())])

    @contextmanager
    def turn_with(self, model: str) -> Iterator[None]:
        """Let one process at a time ask a model, so that the next finds its answers here.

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
        return {kind: (count, size) for kind, count, size in self._read(query)}

    def prune(self, kinds: Iterable[str]) -> None:
        """Delete every entry of these kinds, and give their space back to the disk."""
        self._write("DELETE FROM entries WHERE kind = ?", zip(kinds))
        self._read("VACUUM")
