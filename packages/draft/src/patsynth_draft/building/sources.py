"""The papers that a dataset may draw on: one JSON object a line."""

import datetime
import re
from pathlib import Path

from pydantic import BaseModel

from patsynth_draft.building.matching import Record
from patsynth_draft.readers.dataset import parsed
from patsynth_readers.formats.text import encoding_of, lines_of

OPEN_LICENCE = re.compile(r"cc[- ]?by([- ]?\d\.\d)?|cc[- ]?0([- ]1\.0)?|public[- ]domain", re.I)


class _Line(BaseModel):
    id: str
    title: str
    abstract: str | None = None
    date: datetime.date
    authors: list[str]
    licence: str | None = None
    file: str | None = None


def read_papers(path: Path) -> list[Record]:
    """Read the papers. One without an open full text is never paired, but is still a rival."""
    lines = enumerate(lines_of(path, encoding_of(path)), start=1)
    papers = (parsed(_Line, line, f"{path}, line {n}") for n, line in lines if line.strip())
    return [
        Record(
            id=each.id,
            title=each.title,
            abstract=each.abstract or "",
            date=each.date,
            people=tuple(each.authors),
            files=(each.file,) if each.file and OPEN_LICENCE.fullmatch(each.licence or "") else (),
        )
        for each in papers
    ]
