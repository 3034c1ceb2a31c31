import openpyxl
import pytest

from patsynth_readers import read_file, read_inputs
from patsynth_readers.settings import ReadSettings


@pytest.fixture
def write(tmp_path):
    def write(content, name="patents.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return str(path)

    return write


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "patents.xlsx")
        return str(tmp_path / "patents.xlsx")

    return workbook


@pytest.fixture
def read(write):
    def read(content, name="patents.csv", taxonomy=None, **settings):
        return read_file(write(content, name), ReadSettings(**settings), taxonomy)

    return read


@pytest.fixture
def inputs(write):
    def inputs(*documents, unlabelled=(), settings=None, **others):
        return read_inputs(
            documents=[write(text, f"documents{at}.csv") for at, text in enumerate(documents)],
            unlabelled=[write(text, f"pool{at}.csv") for at, text in enumerate(unlabelled)],
            settings=ReadSettings(**settings or {}),
            **{
                role: write(others[role], f"{role}.csv") if role in others else None
                for role in ("labels", "validation", "test")
            },
        )

    return inputs
