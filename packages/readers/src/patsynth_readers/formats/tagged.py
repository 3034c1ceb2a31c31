"""Text with a tag before each field: RIS, and the plain text of Derwent Innovations Index."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from patsynth_core.errors import InputError
from patsynth_readers.formats.sheet import RawRow, Sheet
from patsynth_readers.formats.text import encoding_of, lines_of
from patsynth_readers.limits import LONG_RECORD, MAX_RECORD_CHARACTERS

Tags = Mapping[str, list[str]]

ASREVIEW_ANSWER = re.compile(r"ASReview_((?:ir)?relevant)\b", re.IGNORECASE)


class Dialect(NamedTuple):
    name: str
    parser: str
    start: re.Pattern[str]
    tags: str
    header: tuple[str, ...]
    cells: Callable[[Tags], list[object]]


def _ris_cells(record: Tags) -> list[object]:
    def first(tags: str, between: str = " ") -> str:
        return between.join(next((record[tag] for tag in tags.split() if record.get(tag)), []))

    # Reference Manager has the number in IS and the assignee in A2. EndNote and Zotero use SN
    # and PB, and their A2 is the office.
    owners = "A2 PB" if "IS" in record and "SN" not in record else "PB"
    fields = [first("SN IS", "; "), first("TI T1"), first("AB N2"), first("PY Y1 DA")]
    fields += [first(owners, "; "), first("AU A1", "; "), first("KW", "; "), first("N1", "; ")]
    answer = ASREVIEW_ANSWER.search(fields[-1])
    return [*fields, answer[1] if answer else ""]


def _derwent_cells(record: Tags) -> list[object]:
    return [
        ("; " if tag in ("AU", "AE") else " ").join(record.get(tag, ())).strip()
        for tag in DERWENT.header
    ]


RIS = Dialect(
    "RIS",
    "RisParser",
    re.compile(r"TY\s{1,3}[-\u2013]"),
    "TY SN IS TI T1 AB N2 PY Y1 DA PB A2 AU A1 KW N1",
    (
        *("patent number", "title", "abstract", "published", "assignee", "inventors"),
        *("keywords", "notes", "relevant"),
    ),
    _ris_cells,
)
DERWENT_TAGS = "PN TI AU AE GA AB TF EA DC MC IP PD AD FD PI UT"
DERWENT = Dialect(
    "Derwent tagged text",
    "WokParser",
    re.compile(r"PT [A-Z]\s*$"),
    f"PT {DERWENT_TAGS}",
    tuple(DERWENT_TAGS.split()),
    _derwent_cells,
)
END = re.compile(r"ER(\s{1,3}[-\u2013].*|\s*)$")
# rispy takes a tag with other spacing for more of the field above.
RIS_TAG = re.compile(r"^([A-Z][A-Z\d])\s{1,3}[-\u2013](?:\s|$)")


def sheets(path: Path) -> list[Sheet]:
    """The one sheet of a RIS or Derwent file, or none for any other file."""
    encoding = encoding_of(path)
    top = list(islice(lines_of(path, encoding), 20))
    return [
        Sheet(
            rows=partial(_rows, path, encoding, dialect),
            form=f"{encoding} {dialect.name}",
            unit="line",
            encoding=encoding,
            header=dialect.header,
        )
        for dialect in (RIS, DERWENT)
        if any(map(dialect.start.match, top))
    ][:1]


def ris_sheets(path: Path) -> list[Sheet]:
    if found := sheets(path):
        return found
    raise InputError(f"{path} is not RIS, whose records start with 'TY  - '. Export it again.")


def _rows(path: Path, encoding: str, dialect: Dialect) -> Iterator[RawRow]:
    import rispy

    tags = dialect.tags.split()
    parser = getattr(rispy, dialect.parser)(
        mapping={tag: tag for tag in tags},
        list_tags=tags[1:],
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    for number, lines in _records(path, encoding, dialect):
        for record in parser.parse_lines(iter(lines)):
            yield RawRow(number, dialect.cells(record))


def _records(path: Path, encoding: str, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each record's lines. Given the whole file, rispy would silently drop one that has no end."""
    start = size = 0
    lines: list[str] = []
    for number, line in enumerate(lines_of(path, encoding), start=1):
        line = line.lstrip("\ufeff")
        line = RIS_TAG.sub(r"\1  - ", line) if dialect is RIS else line
        if dialect.start.match(line):
            if lines:
                break
            start, size, lines = number, 0, [line]
        elif lines and END.match(line):
            yield start, [*lines, "ER  - "]
            lines = []
        elif lines and line.strip():
            lines.append(line)
            if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
                raise InputError(f"{path}, line {start}: {LONG_RECORD}.")
        elif END.match(line):
            raise InputError(f"{path}, line {number}: a record ends that has no start. Mend it.")
    if lines:
        raise InputError(
            f"{path}, line {start}: this record has no line 'ER' at its end, so it may be cut "
            "short. Export the file again."
        )
