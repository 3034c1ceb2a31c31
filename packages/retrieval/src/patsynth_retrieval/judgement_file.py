"""The user's relevance judgements: TREC qrels, or a table of citing and cited patents."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from patsynth_core.errors import InputError
from patsynth_readers.formats import FORMATS, explaining_failures
from patsynth_readers.formats.text import encoding_of, lines_of
from patsynth_readers.limits import check_size
from patsynth_readers.numbers import NEXT_NUMBER, id_of
from patsynth_readers.phrases import quoted
from patsynth_readers.table import Search, open_table
from patsynth_readers.values import CellError, items_of, text_of

HEADER = (
    "A table of judgements needs the header citing,cited (and may add relevance). TREC qrels have "
    "no header, and lines such as: US1234567 0 US7654321 1"
)
SEARCH = Search(
    aliases={
        "query": """
            citing, citing patent, citing id, citing publication, query, query id, qid, topic,
            topic id, publication number, patent number, patent id, display key, id""",
        "document": """
            cited, cited patent, cited patents, cited id, cited publication, citation patent id,
            citation id, citation, citations, backward citations, cited refs patent, document,
            document id, doc id, docno, corpus id""",
        "grade": "relevance, grade, rel, score, relevant, judgement, judgment, label",
    },
    needs=[["document"]],
    complaint=HEADER,
    how_to_choose="Rename the sheet of judgements to 'citations'.",
    likely_sheets=("citations", "judgements", "qrels", "test"),
)
# CLEF-IP's files leave out the second column, which means nothing.
QREL = re.compile(r"([^\s,;]+)\s+(?:\S+\s+)?([^\s,;]+)\s+(-?\d+(?:\.\d+)?)")
QRELS_OR_TABLE = (".txt", ".tsv")


class Judgement(NamedTuple):
    query: str
    document: str
    grade: float


def read_judgements(source: str) -> list[Judgement]:
    with explaining_failures(source):
        judgements = list(_qrels(Path(source)) if _holds_qrels(Path(source)) else _table(source))
    if not any(each.grade > 0 for each in judgements):
        raise InputError(f"{source} marks no patent as relevant. {HEADER}")
    return judgements


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    check_size(str(path), path.stat().st_size)
    lines = (line.strip().lstrip("\ufeff") for line in lines_of(path, encoding_of(path)))
    return ((number, line) for number, line in enumerate(lines, 1) if line and line[0] != "#")


def _holds_qrels(path: Path) -> bool:
    if not (path.is_file() and path.stat().st_size):
        return False
    if path.suffix.lower() not in QRELS_OR_TABLE:
        return path.suffix.lower() not in FORMATS
    first = next((line for _, line in _lines(path)), "")
    found = QREL.fullmatch(first)
    return bool(found and re.search(r"\d", found[2]))


def _qrels(path: Path) -> Iterator[Judgement]:
    width = 0
    for number, line in _lines(path):
        found, width = QREL.fullmatch(line), width or len(line.split())
        if not found or len(line.split()) != width:
            raise InputError(
                f"{path}, line {number}: {quoted(line)} is no TREC judgement. Write the query, 0, "
                "the document and its grade on each line, or save a table as .csv."
            )
        yield Judgement(found[1], found[2], float(found[3]))


def _table(source: str) -> Iterator[Judgement]:
    table = open_table(source, SEARCH)
    if "query" not in table.columns:
        raise InputError(f"{table.place(table.header_number)}: no column is `citing`. {HEADER}")
    position = {field: columns[0].position for field, columns in table.columns.items()}
    for number, cells in table.rows():
        try:
            query, cited = id_of(cells[position["query"]]), _ids(cells[position["document"]])
            if cited and not query:
                raise CellError("the citing patent is missing. Name it in every row")
            grade = _grade(cells[position["grade"]]) if cited and "grade" in position else 1.0
        except CellError as error:
            raise InputError(f"{table.place(number)}: {error}.") from error
        yield from (Judgement(query, document, grade) for document in cited)


def _ids(cell: object) -> list[str]:
    return [id_of(each) for item in items_of(cell) for each in NEXT_NUMBER.split(item)]


def _grade(cell: object) -> float:
    text = text_of(cell)
    try:
        grade = float(text.replace(",", "."))
    except ValueError:
        grade = math.nan
    if not math.isfinite(grade):
        raise CellError(
            f"the relevance {quoted(text)} is no number. Write 0 for none, or 1 or more"
        )
    return grade
