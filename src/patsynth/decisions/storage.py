"""The lock on a project's decisions, and their second copy in git's own folder.

`git clean` does not reach that copy, no archive of data/decisions replaces it, and it goes away
with the project.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from patsynth.decisions import log
from patsynth.decisions.history import History
from patsynth.decisions.join import entries_to_join
from patsynth.project import Project, input_files, paths
from patsynth_core.errors import InputError
from patsynth_core.files import write_text
from patsynth_readers.phrases import counted

TYPED_SHEETS = (paths.DESCRIPTIONS, paths.QUERIES, paths.ALIASES)
# Each entry has an id of its own, so logs of one size with one ending are the same.
ENDING = 4096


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
        yield _reconcile_logs(project)


def append(project: Project, entries: Sequence[log.Entry]) -> None:
    """Write entries to the locked log, and then to its second copy."""
    lines = log.encode(entries)
    log.append(project / paths.LOG, lines)
    if backup := backup_folder(project):
        if (second := backup / paths.LOG.name).exists():
            log.append(second, lines)
        else:
            input_files.copy(project / paths.LOG, second)


def _reconcile_logs(project: Project) -> list[str]:
    """Make the log and its second copy equal. The copy is only ever appended to."""
    if not (backup := backup_folder(project)):
        return []
    first, second = project / paths.LOG, backup / paths.LOG.name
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
        if not first.read_bytes().startswith(start):
            joined = entries_to_join(ours, found)
            log.append(second, log.encode(joined))
            first, second = second, first
            count = counted(sum(len(each.decisions) for each in joined), "decision")
            lines = [
                f"{paths.LOG} had been replaced by another log. The two were joined, which adds "
                f"{count} to yours."
                if joined
                else f"{paths.LOG} had lost entries, and was put back from its second copy."
            ]
        elif len(found.entries) > len(ours.entries):
            lines = [f"{paths.LOG} was continued elsewhere, and its new entries count."]
        else:
            log.append(first, b"")  # It ends, or drops, a last line that has no end.
    if ours.entries or found.entries:
        input_files.copy(first, second)
    return lines


def _ending(path: Path) -> tuple[int, bytes]:
    with path.open("rb") as file:
        size = file.seek(0, 2)
        file.seek(max(0, size - ENDING))
        return size, file.read()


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
