"""The lock on a project's decisions, and their second copy in git's own folder.

`git clean` does not reach that copy, no archive of data/decisions replaces it, and it goes away
with the project. In a synced folder the lock holds for one machine only, so each machine has a copy
of the log that no other writes, and joins what it finds in the others.
"""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from patsynth.decisions import log
from patsynth.decisions.history import History
from patsynth.decisions.join import entries_to_join
from patsynth.project import Project, input_files, paths
from patsynth_core.errors import InputError
from patsynth_core.files import write_text
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_readers.phrases import counted

TYPED_SHEETS = (paths.DESCRIPTIONS, paths.QUERIES, paths.ALIASES)
# Each entry has an id of its own, so logs of one size with one ending are the same.
ENDING = 4096
# Also what sync programs call a conflicted copy, such as `log (2).jsonl` or `log-LAPTOP.jsonl`.
LOG_NAMES = "log*.jsonl*"


def backup_folder(project: Project) -> Path | None:
    git = project / ".git"
    if git.is_file():  # A worktree or a submodule.
        git = project / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
    return git / "patsynth" if git.is_dir() else None


@contextmanager
def locked(project: Project) -> Iterator[list[str]]:
    """Keep other writers waiting. Yields what had to be done to restore the log."""
    folder = project / paths.DECISIONS
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        # The project's own .gitignore may go back to one that does not know this folder.
        if not (ignore := folder / ".gitignore").exists():
            write_text(ignore, "*\n")
        if not (project / paths.LOG).exists():
            write_text(project / paths.LOG, "\n")  # DVC warns of an empty file.
        yield [*_reconcile_logs(project), *_join_other_logs(project)]


def append(project: Project, entries: Sequence[log.Entry]) -> None:
    """Write entries to the locked log, and then to its second copy."""
    lines = log.encode(entries)
    log.append(project / paths.LOG, lines)
    if second := _second_copy(project):
        if second.exists():
            log.append(second, lines)
        else:
            input_files.copy(project / paths.LOG, second)
        # With a new name, it outlasts an older version that is copied back from another machine.
        with suppress(OSError):
            second.rename(second.with_stem(f"{_own_stem(project)}-{_size(second)}"))


def _own_stem(project: Project) -> str:
    return f"log-{content_key(socket.gethostname(), str(project.folder.resolve()))[:12]}"


def _second_copy(project: Project) -> Path | None:
    """This machine's copy of the log, which may not exist yet."""
    if not (backup := backup_folder(project)):
        return None
    stem = _own_stem(project)
    return max(backup.glob(f"{stem}*"), key=_size, default=backup / f"{stem}.jsonl")


def _size(path: Path) -> int:
    return path.stat().st_size


def _reconcile_logs(project: Project) -> list[str]:
    """Make the log and its second copy equal."""
    if not (second := _second_copy(project)):
        return []
    first, copies = project / paths.LOG, list(second.parent.glob(LOG_NAMES))
    if copies and not second.exists():  # The project was moved, or this machine is new to it.
        input_files.copy(max(copies, key=_size), second)
    if second.exists() and _ending(first) == _ending(second):
        return []
    found = History.of(first)
    try:
        ours = History.of(second)
    except InputError:
        ours = History()
    lines = []
    if ours.entries:
        start = second.read_bytes()[: ours.bytes_read].rstrip()
        if first.read_bytes().startswith(start):
            if len(found.entries) > len(ours.entries):
                lines = [f"{paths.LOG} was continued elsewhere, and its new entries count."]
            else:
                log.append(first, b"")  # It ends, or drops, a last line that has no end.
        elif _ending(first) in map(_ending, copies) and log.ids_in(second) <= log.ids_in(first):
            # If each machine kept its own order, they would replace each other's log for ever.
            lines = [f"{paths.LOG} was joined with yours on another machine."]
        else:
            joined = entries_to_join(ours, found)
            log.append(second, log.encode(joined))
            first, second = second, first
            lines = [
                f"{paths.LOG} had been replaced by another log. The two were joined, which adds "
                f"{_count_decisions(joined)} to yours."
                if joined
                else f"{paths.LOG} had lost entries, and was put back from its second copy."
            ]
    if ours.entries or found.entries:
        input_files.copy(first, second)
    return lines


def _join_other_logs(project: Project) -> Iterator[str]:
    """Take in what only a conflicted copy of the log has, or another machine's second copy."""
    first, folders = project / paths.LOG, (project / paths.DECISIONS, backup_folder(project))
    for path in sorted(x for folder in folders if folder for x in folder.glob(LOG_NAMES)):
        try:
            size, _ = ending = _ending(path)
            if ending == _ending(first, size) or log.ids_in(path) <= log.ids_in(first):
                continue
            joined = entries_to_join(History.of(first), History.of(path))
        except FileNotFoundError:
            continue  # It was just renamed, by `append` or by the sync program.
        except (InputError, OSError):
            note(f"Warning: {path} cannot be read, so any decisions in it do not count.")
            continue
        if joined:
            append(project, joined)
            yield f"{path} was joined to the log, which adds {_count_decisions(joined)}."


def _count_decisions(entries: Sequence[log.Entry]) -> str:
    return counted(sum(len(each.decisions) for each in entries), "decision")


def _ending(path: Path, size: int | None = None) -> tuple[int, bytes]:
    """The size and last bytes of a file, or of its first `size` bytes."""
    size = _size(path) if size is None else size
    with path.open("rb") as file:
        return size, file.read(size - file.seek(max(0, size - ENDING)))


def reconcile_files(project: Project) -> list[str]:
    """Copy what a person typed to the second copy, and put back what is missing here."""
    if not (backup := backup_folder(project)):
        return []
    folders = project / paths.COPIES, backup / paths.COPIES.name
    for source, target in (folders, folders[::-1]):
        for path in source.glob("*/[!.]*"):
            if not (other := target / path.relative_to(source)).exists():
                input_files.copy(path, other)
    lines = []
    for name in TYPED_SHEETS:
        sheet, second = project / name, backup / name
        if sheet.exists():
            digest = input_files.digest_of(sheet)
            if not second.exists() or input_files.digest_of(second) != digest:
                input_files.keep_version(project, name.name, digest)
                input_files.copy(sheet, second)
        elif second.exists():
            input_files.copy(second, sheet)
            lines.append(f"{name} was missing, and was put back.")
    return lines
