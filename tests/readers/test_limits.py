"""Small files that would take minutes or gigabytes. benchmarks/reading.py times them."""

import json
import zipfile

import openpyxl
import pytest

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import limits, read_file, stream_rows
from patsynth_readers.settings import ReadSettings


def test_styled_empty_cells_do_not_widen_a_workbook(workbook):
    path = workbook(Data=[["id", "title"], [1, "Lamp"]])
    book = openpyxl.load_workbook(path)
    for row in (1, 2, 3):
        book.active.cell(row, 16_384).number_format = "0.0"
    book.save(path)
    assert [row.cells for row in stream_rows(path, ReadSettings())] == [(1, "Lamp")]


@pytest.mark.parametrize(("column", "message"), [(400, "have no header"), (16_384, "more columns")])
def test_a_stray_cell_far_to_the_right_is_refused(workbook, column, message):
    path = workbook(Data=[["title"], ["Lamp", *[None] * (column - 2), "x"]])
    with pytest.raises(InputError, match=message):
        read_file(path, ReadSettings())


def test_a_workbook_of_nothing_but_repetition_is_refused(workbook):
    path = workbook(Data=[["title"], ["Lamp"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "<c/>" * 3_000_000)
    with pytest.raises(InputError, match="200 times its size"):
        read_file(path, ReadSettings())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<us-patent-grant>" * 3_000 + "</us-patent-grant>" * 3_000, "nested deeper"),
        ("a.xml", "<a/>" * (limits.MAX_XML_TAGS + 1), "more tags"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps([{"title": "A", n: 1} for n in range(5_001)]), "more columns"),
        ("a.csv", 'title,labels\nLamp,"' + "a," * 300_000 + '"', "line 2: more labels"),
        (
            "a.csv",
            f'title,labels\nLamp,"{", ".join(f"w{n}" for n in range(300))}"',
            "2: a label is",
        ),
    ],
    ids=range(6),
)
def test_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_huge_list_of_labels_is_refused_with_a_taxonomy_too(read):
    with pytest.raises(InputError, match="line 2: more labels"):
        read('title,labels\nLamp,"' + "a," * 300_000 + '"', taxonomy=Taxonomy([Label("a", "a")]))
