"""Atomic writes: a killed process leaves the old file or the new one."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

# Virus scanners and sync programs hold a file for a moment, in which Windows refuses to move it.
SECONDS_BEFORE_TRIES = (0, 0.02, 0.1, 0.3, 0.6)
IN_USE = "{} is open in another program, or read-only. Close it, and try again."


def cache_folder() -> Path:
    """Where things are kept that belong to no project."""
    return Path(os.environ.get("PATSYNTH_CACHE") or user_cache_path("patsynth"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path, for a file or a folder, that takes the place of `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"{path} cannot be written, since its folder is read-only.")
    draft, old = (
        path.with_name(f".{path.stem}.{os.getpid()}.{role}{path.suffix}") for role in ("tmp", "old")
    )
    try:
        yield draft
        # Deleting the old folder where it stands could leave half of it there.
        if draft.is_dir() and path.is_dir():
            _move(path, old, path)
        _move(draft, path, path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for leftover in (draft, old):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            leftover.unlink(missing_ok=True)


def _move(source: Path, target: Path, shown: Path) -> None:
    for seconds in SECONDS_BEFORE_TRIES:
        time.sleep(seconds)
        with suppress(PermissionError):
            source.replace(target)
            return
    raise PermissionError(IN_USE.format(shown))


def check_not_in_use(path: Path) -> None:
    """Raise an error now if another program would keep the file from being replaced later."""
    try:
        path.open("r+b").close()
    except PermissionError:
        raise PermissionError(IN_USE.format(path)) from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def write_json_lines(path: Path, rows: Iterable[object]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
