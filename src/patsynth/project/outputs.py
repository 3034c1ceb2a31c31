"""Writing a file that the user named, without destroying anything of theirs.

The user's state folder keeps a digest of each such file, so this also works outside a project.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_state_path

from patsynth_core.errors import InputError
from patsynth_core.files import check_not_in_use, file_digest, replacing, write_text


@contextmanager
def safe_output(path: Path) -> Iterator[Path]:
    """Yield a draft that takes the place of `path`, unless `check_output` refuses that."""
    check_output(path)
    with replacing(path) as draft:
        yield draft
        # The work may have taken minutes, in which the user may have saved the file.
        check_output(path)
        # Until the draft is in place both digests count, so that a kill leaves the file ours.
        _remember(path, [*_digests(path), digest := file_digest(draft)])
    _remember(path, [digest])


def check_destination(out: Path, endings: Iterable[str], *inputs: Path | str | None) -> None:
    """Refuse an `--out` that has the wrong ending, is an input, or fails `check_output`."""
    *others, last = endings
    if out.suffix.lower() not in (*others, last):
        raise InputError(f"--out {out}: end the name in {', '.join(others)} or {last}.")
    if out.exists() and any(x and Path(x).exists() and out.samefile(x) for x in inputs):
        raise InputError(f"--out {out} would overwrite the file being read: choose another name.")
    check_output(out)


def check_output(path: Path) -> None:
    """Refuse a file that is open, not patsynth's, or edited since. Call it early."""
    if path.is_file():
        check_not_in_use(path)
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    written = _digests(path)
    if not (written and path.is_file()):
        raise InputError(
            f"{path} exists, and patsynth has no record of writing it, so it was left alone. "
            "Choose another name, or delete it first."
        )
    if file_digest(path) not in written:
        raise InputError(
            f"{path} was edited after patsynth wrote it, so it was left alone. Choose another "
            "name, or delete it first."
        )


def allow_replacing(path: Path, digest: str) -> None:
    """Let an edited output be replaced, once a copy with this digest is kept elsewhere."""
    if _digests(path):
        _remember(path, [digest])


def _record(path: Path) -> Path:
    state = Path(os.environ.get("PATSYNTH_STATE") or user_state_path("patsynth"))
    return state / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _digests(path: Path) -> list[str]:
    try:
        return _record(path).read_text(encoding="utf-8").split()
    except OSError:
        return []


def _remember(path: Path, digests: list[str]) -> None:
    # Without a record the file is only guarded more strictly.
    with suppress(OSError):
        write_text(_record(path), "\n".join(digests))
