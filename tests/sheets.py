"""Small sheets, and what a project makes of them."""

import csv
from itertools import chain

import openpyxl

from patsynth.decisions.access import current_decisions
from patsynth.decisions.page import Answer, Change
from patsynth.decisions.training import training_inputs
from patsynth.project import Project
from patsynth.review.session import Session
from projects import patsynth


def number(n):
    return f"US{9_000_000 + n}"


def sheet(path, cells, column="labels"):
    """`cells` has, for each patent's count, what stands in the column of labels."""
    return write_table(path, _rows(cells, column))


def _rows(cells, column="labels"):
    rows = [
        [number(n), f"Device {n}", f"A device of kind {n} for daily use.", cell]
        for n, cell in cells.items()
    ]
    return [["id", "title", "abstract", column], *rows]


def workbook(path, **tabs):
    book = openpyxl.Workbook(write_only=True)
    for name, cells in tabs.items():
        tab = book.create_sheet(name)
        for row in _rows(cells):
            tab.append(row)
    book.save(path)
    return path


def page_session(project, by="Pat"):
    """The review page's session, with its patents read and no learner."""
    session = Session(Project(project), by)
    session.load(decisions_of(project))
    return session


def decide_in_page(project, labels, picked="noticed"):
    """`labels` are by a patent's id."""
    session = page_session(project)
    table = session.decisions.table
    keys = {each.id: key for each, key in zip(table.documents, table.keys, strict=True)}
    seen = len(session.decisions.history.entries)
    answers = {keys[id]: Answer(each, seen) for id, each in labels.items()}
    session.decide(session.tab(""), Change(id=f"after {seen}", how="card", picked=picked), answers)


def write_table(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


def read_table(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
    else:
        header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    return [dict(zip(header, (cell or "" for cell in row), strict=True)) for row in rows]


def type_into(path, column, cells):
    """`cells` are by the position of their row. Returns the rows as they were."""
    rows = read_table(path)
    typed = [row | {column: cells.get(at, row.get(column, ""))} for at, row in enumerate(rows)]
    write_table(path, [list(typed[0]), *(list(row.values()) for row in typed)])
    return rows


def inputs(project):
    return training_inputs(decisions_of(project))


def decisions_of(project):
    return current_decisions(Project(project))


def decided(project):
    """The labels that the next run trains on, by id."""
    return {each.id: ";".join(sorted(each.labels)) for each in chain(*inputs(project).labelled)}


def by_count(project):
    return {int(each[2:]) - 9_000_000: labels for each, labels in decided(project).items()}


def files_of(project):
    found = (path for path in project.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in found}


def refused(project, *arguments):
    """The message of a command that must fail and change nothing."""
    before = files_of(project)
    result = patsynth(project, *arguments, check=False)
    assert result.exit_code == 1, result.output
    assert files_of(project) == before
    return result.stderr
