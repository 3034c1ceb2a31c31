"""The log on disk: one JSON line for each entry, which counts whole or not at all."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import TypeAdapter

from patsynth import project
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_core.files import write_text
from patsynth_core.taxonomy import Label
from patsynth_readers.merging import Finder, Patent
from patsynth_readers.records import Record
from patsynth_readers.settings import ReadSettings

LOG_FORMAT = 1
# The source of the decisions that `patsynth review` takes.
PAGE = "review page"

Labels = tuple[str, ...]
Role = Literal["documents", "sorted", "unlabelled", "labels", "validation", "test"]


@dataclass(frozen=True, slots=True)
class Mention:
    """A patent as a file gave it, with all that tells it from others. See `Record`."""

    document: Document
    has_id: bool
    certain_id: bool = True

    @classmethod
    def of(cls, patent: Patent) -> "Mention":
        document = replace(patent.document, labels=())
        return cls(document, bool(patent.number), patent.mentions[0][1].certain_id)

    def record(self, number: int) -> Record:
        return Record(number, self.document, self.has_id, certain_id=self.certain_id)

    def position(self, finder: Finder) -> int | None:
        return finder.find(self.document, self.has_id, self.certain_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """Empty `labels` mean that the patent has none, and None withdraws the decision before.

    `picked` is a `Picked`, or a later version's word. `source` and `row` say where it was made.
    """

    patent: Mention
    labels: Labels | None
    picked: str
    source: str = ""
    row: int | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """A change to the taxonomy. `to` is what the label `id` becomes, or is merged into.

    An `imply` adds a label that lasts only while it is used. A `confirm` lets the decisions that
    are older than a label count as no for it.
    """

    kind: Literal["put", "imply", "rename", "merge", "drop", "confirm"]
    id: str
    to: Label | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    """One version of a file that was read. `added_as` is the name that `patsynth add` was given.

    `options` are those given to `add`, and `read` the project's. `labels` are the ones that a
    validation or test file uses.
    """

    path: str
    digest: str
    role: Role
    read: ReadSettings
    options: ReadSettings = field(default_factory=ReadSettings)
    added_as: str | None = None
    labels: Labels = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """What one command did, in the order of these fields.

    `kept` has the digest of each file in data/input that changed, or None if it is gone. `reread`
    has, by their position among all decisions, the patents that the new `reader` reads otherwise.
    `undoes` has the numbers of earlier entries, whose edits and decisions no longer count.
    """

    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    undoes: tuple[int, ...] = ()
    kept: dict[str, str | None] = field(default_factory=dict)
    reader: str | None = None
    reread: dict[int, Mention] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)


ENTRY = TypeAdapter(Entry)
BLOCK = 1 << 20


def read_log(path: Path, size: int | None = None) -> Iterator[Entry]:
    """The entries within the first `size` bytes, less a last one that a kill cut short."""
    return (entry for entry, _ in read_part(path, 0, size))


def read_part(path: Path, start: int, size: int | None = None) -> Iterator[tuple[Entry, int]]:
    """The entries from byte `start` on, each with the byte at which it ends."""
    if not path.exists():
        return
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if (size is not None and file.tell() > size) or _is_cut_short(line):
                return
            if line == b"\n":
                continue
            try:
                content = json.loads(line)
                if content.pop("format") > LOG_FORMAT:
                    raise InputError(f"{path} was written by a newer patsynth: upgrade patsynth.")
                entry = ENTRY.validate_python(content)
            except (ValueError, LookupError, TypeError, AttributeError):
                number = path.read_bytes().count(b"\n", 0, file.tell() - 1) + 1
                raise InputError(
                    f"{path}, line {number}, is damaged. Put back the file from a backup. If you "
                    "have none, copy the file, remove that line and add its sheet again."
                ) from None
            yield entry, file.tell()


def _is_cut_short(line: bytes) -> bool:
    if line.endswith(b"\n"):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


@contextmanager
def locked() -> Iterator[None]:
    """Make the log if there is none, and keep other writers waiting."""
    project.DECISIONS.mkdir(parents=True, exist_ok=True)
    with FileLock(project.DECISIONS / "lock"):
        # The project's own .gitignore may go back to one that does not know this folder.
        if not (ignore := project.DECISIONS / ".gitignore").exists():
            write_text(ignore, "*\n")
        with project.LOG.open("ab") as file:
            file.write(b"" if file.tell() else b"\n")  # DVC warns of an empty file.
        yield


def append(entries: Iterable[Entry], path: Path = project.LOG) -> None:
    """Call it with the log `locked`. The entries are on disk when it returns."""
    with path.open("r+b") as file:
        tail = b""
        start = file.seek(0, os.SEEK_END)
        while start and b"\n" not in tail[:BLOCK]:
            end, start = start, file.seek(max(0, start - BLOCK))
            tail = file.read(end - start) + tail
        unended = tail.rpartition(b"\n")[2]
        end = file.seek(0, os.SEEK_END)
        if unended and _is_cut_short(unended):
            file.truncate(file.seek(end - len(unended)))
        elif unended:
            file.write(b"\n")
        for entry in entries:
            content = ENTRY.dump_python(entry, mode="json", exclude_defaults=True)
            line = json.dumps({"format": LOG_FORMAT, "time": entry.time} | content)
            file.write(f"{line}\n".encode())
        file.flush()
        os.fsync(file.fileno())
