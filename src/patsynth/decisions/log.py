"""The log on disk: one JSON line for each entry, which counts whole or not at all."""

import getpass
import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from patsynth.patents.table import PatentRef
from patsynth.project.migration.log import migrate_entry
from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label
from patsynth_readers.settings import ReadSettings
from patsynth_readers.values import fold

LOG_FORMAT = 2
# The source of the decisions that `patsynth review` takes.
PAGE = "review page"
BLOCK = 1 << 20
LINE_START = re.compile(rb'{"format": \d+, "time": "[^"]*", "id": "([\w-]+)"')

Labels = tuple[str, ...]
Role = Literal["documents", "sorted", "unlabelled", "labels", "validation", "test"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """A person's answer on a patent. Empty `labels` mean that it has none, and None withdraws.

    It is silent on the labels in `unasked`. `picked` is a `Picked`, or a later version's word.
    `source` and `row` say where it was made, and `stamp` in which of patsynth's own sheets.
    An answer that does not `stand` changes no label: it only records what its person said.
    One that `settles` a conflict was given in view of the differing answers.
    """

    patent: PatentRef
    labels: Labels | None
    picked: str
    by: str = ""
    unasked: Labels = ()
    source: str = ""
    row: int | None = None
    stamp: str = ""
    stands: bool = True
    settles: bool = False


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
class FileVersion:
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

    @property
    def settings(self) -> ReadSettings:
        """The project's settings for reading, with the options that were given to `add`."""
        columns = self.read.columns | self.options.columns
        sheet = self.options.sheet or self.read.sheet
        return self.read.model_copy(update={"columns": columns, "sheet": sheet})

    @property
    def key(self) -> tuple[str, str]:
        """The file and its tab. Each tab of a workbook is imported by itself."""
        return self.path, fold(self.options.sheet or self.read.sheet or "")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def login_name() -> str:
    """Who decides, unless they give another name. An account may have none."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """What one command did, in the order of these fields.

    `action` is empty for patsynth's own bookkeeping. `undoes` has the numbers of earlier entries
    that no longer count. `kept` has the digest of each file in data/input that changed, or None if
    it is gone. `skipped` patents were offered best first and left undecided. `screened` is the
    label that was screened for before the edits. A `joined` entry comes from another log.
    """

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    time: str = field(default_factory=now)
    action: Literal["", "import", "edit", "page"] = ""
    undoes: tuple[int, ...] = ()
    kept: dict[str, str | None] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)
    files: list[FileVersion] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    skipped: list[PatentRef] = field(default_factory=list)
    screened: str | None = None
    joined: bool = False


ENTRY = TypeAdapter(Entry)


def read_log(path: Path, start: int = 0, size: int | None = None) -> Iterator[tuple[Entry, int]]:
    """Yield the entries between two bytes, each with the byte at which it ends.

    A last one that a kill cut short is left out.
    """
    if not path.exists():
        return
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if (size is not None and file.tell() > size) or _is_cut_short(line):
                return
            if line.isspace():
                continue
            try:
                content = json.loads(line)
                if (version := content.pop("format")) > LOG_FORMAT:
                    raise InputError(f"{path} was written by a newer patsynth: upgrade patsynth.")
                entry = ENTRY.validate_python(migrate_entry(content) if version == 1 else content)
            except (ValueError, LookupError, TypeError, AttributeError):
                number = path.read_bytes().count(b"\n", 0, file.tell() - 1) + 1
                raise InputError(
                    f"{path}, line {number}, is damaged. Move the file elsewhere, and the next "
                    "command puts back the project's second copy."
                ) from None
            yield entry, file.tell()


def is_log(path: Path) -> bool:
    """Whether a file is a log of decisions, such as a colleague's."""
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(40).lstrip().startswith((b'{"format": 1, "time"', b'{"format": 2, "time"'))


def ids_in(path: Path) -> set[str]:
    """The ids of a log's entries. Most are found without parsing the line."""
    with path.open("rb") as file:
        found = [LINE_START.match(line) for line in file if line.endswith(b"\n") and line.strip()]
    if all(found):
        return {each[1].decode() for each in found if each}
    return {entry.id for entry, _ in read_log(path)}


def _is_cut_short(line: bytes) -> bool:
    if line.endswith(b"\n"):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def encode(entries: Iterable[Entry]) -> bytes:
    lines = (
        {"format": LOG_FORMAT, "time": entry.time, "id": entry.id}
        | ENTRY.dump_python(entry, mode="json", exclude_defaults=True)
        for entry in entries
    )
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def append(path: Path, lines: bytes) -> None:
    """Add whole lines to a log that is locked. They are on disk when it returns."""
    path.touch()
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
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())
