import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_readers import limits, read_file, stream_rows
from patsynth_readers.settings import ReadSettings

ROWS = [
    ["id", "title", "abstract", "labels"],
    ["US9900001", "Café chair, folding", 'A 12" leg; it locks.\nIt is light.', "Seats;Hinges"],
    ["US9900002", "The rider\u2019s saddle", "It costs 5 € to mould.", "Seats"],
]
DOCUMENTS = [
    Document(id=id, title=title, abstract=abstract, labels=tuple(labels.split(";")), office=id[:2])
    for id, title, abstract, labels in ROWS[1:]
]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


FORMS = {
    **{f"separator {each!r}": saved(ROWS, delimiter=each) for each in ",;\t|"},
    **{each: saved(ROWS).encode(each) for each in ("utf-8-sig", "utf-16", "cp1252")},
    "carriage returns": saved(ROWS, lineterminator="\n").replace("\n", "\r"),
    "all quoted": saved(ROWS, quoting=csv.QUOTE_ALL),
    "upper case header": saved([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]]),
    "German header": saved(
        [["Veröffentlichungsnummer", "Titel", "Zusammenfassung", "Kategorie"], *ROWS[1:]]
    ),
    "blank rows": saved([[], ROWS[0], ["", "", "", ""], ROWS[1], [], ROWS[2], []]),
    "title rows": '"chair" AND seat\nTitle:,My search\n' + saved(ROWS),
    "separator line": "sep=;\n" + saved(ROWS, delimiter=";"),
    "two exports pasted": saved([*ROWS[:2], ROWS[0], ROWS[2]]),
    "separator after each row": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_documents(read, form):
    assert read(FORMS[form]).documents == DOCUMENTS


def test_chinese_windows_encoding(read):
    text = "公开号,标题,摘要\nCN199000001A,一种折叠椅,本发明公开一种折叠椅，椅腿可以锁定。\n"  # noqa: RUF001
    assert read(text.encode("gbk")).documents[0].title == "一种折叠椅"


def test_a_guessed_encoding_is_shown_with_an_example(read):
    [warning] = read(FORMS["cp1252"]).summary.warnings
    assert "read as windows-1252, which gives 'Café'" in warning
    assert read(FORMS["utf-16"]).summary.warnings == []


def test_a_single_column_of_a_tsv_file_may_hold_commas(read):
    assert read("title\nChair, folding\n", "a.tsv").documents[0].title == "Chair, folding"


def test_windows_punctuation_survives_bytes_that_windows_leaves_undefined(read):
    content = b"title,inventor\nThe rider\x92s saddle for a bicycle,N\xc1\x8d\x81\n"
    assert read(content).documents[0].title == "The rider\u2019s saddle for a bicycle"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,title\n", "no rows"),
        ("nr,heading\n1,Chair\n", "'nr', 'heading'.*--column title=HEADER"),
        ('id,title\n1,Chair\n2,"Desk\n3,Lamp\n', "line 3: a cell opens with a quote"),
        ('id,title,labels\n1,"Desk,A\n2,Lamp,B\n3,Leg of 12",C\n', "line 2: a cell opens"),
        ("id,title,labels\n1,Chair, folding,A\n", "line 2: 4 cells under a header of 3"),
        ("id,title,labels\n1,Desk,A\n2,Chair, folding,\n", "line 3: 4 cells"),
        ("id,title,abstract,labels\n1,Chair,It\nfolds,A\n", "line 2: .*next line holds the rest"),
        ("id,title\n1.2E+7,Chair\n", "line 2, column 'id': '1.2E\\+7' .*rounded"),
        ("id;title;family\n1;Chair;4,45E+07\n", "column 'family'.*rounded"),
        ("title,id,title\nChair,1,Desk\n", "two columns are called 'title'"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "is not text"),
    ],
)
def test_faults_are_refused_by_file_and_place(read, content, message):
    with pytest.raises(InputError, match=f"patents.csv.*{message}"):
        read(content)


def test_rows_that_stop_early_are_read_and_reported(read):
    reading = read("id,title,abstract,labels\n1,Chair,It folds.\n2,Desk,It tilts.,A\n")
    assert [each.labels for each in reading.documents] == [(), ("A",)]
    assert "line 2: fewer cells" in reading.summary.warnings[0]


def test_columns_can_be_named(read):
    content = "ref,title,heading\nX1,Dr,Chair\n"
    [document] = read(content, columns={"id": "REF", "title": "heading"}).documents
    assert (document.id, document.title) == ("X1", "Chair")
    with pytest.raises(InputError, match=r"no column 'headline'.*'heading'"):
        read(content, columns={"title": "headline"})


def test_a_stream_keeps_every_row_and_the_users_cells(write):
    path = write("Report\nTitle,Note,Label\nChair,=1+1,Odd\n\nChair,,odd\n,no text,\n")
    stream = stream_rows(path, ReadSettings())
    assert stream.header == ("Title", "Note", "Label")
    assert stream.columns == {"title": "Title", "labels": "Label"}
    assert list(stream) == [
        (3, ("Chair", "=1+1", "Odd"), Document(id="1", title="Chair", labels=("Odd",))),
        (5, ("Chair", "", "odd"), Document(id="2", title="Chair", labels=("odd",))),
        (6, ("", "no text", ""), Document(id="3")),
    ]


def test_an_oversized_file_is_refused_unread(write):
    path = write("title\nChair\n")
    os.truncate(path, limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 2 GB"):
        read_file(path, ReadSettings())


def test_the_cell_limit(read):
    longest = "a" * limits.MAX_CELL_CHARACTERS
    assert read(f"title\n{longest}\n").documents[0].title == longest
    with pytest.raises(InputError, match="line 2: a cell is over the limit of 1,000,000"):
        read(f"title\n{longest}a\n")


def test_the_manual_states_the_limits():
    manual = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text(encoding="utf-8")
    assert f"{limits.MAX_FILE_BYTES / 1e9:g} GB" in manual
    for name in (
        each[4:] for each in vars(limits) if each.startswith("MAX_") and "FILE" not in each
    ):
        assert f"| {getattr(limits, f'MAX_{name}'):,}" in manual


def test_importing_the_readers_is_light():
    probe = "import sys, patsynth_readers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"openpyxl", "xlrd", "rispy", "pyarrow", "datasets", "py3langid", "pandas"} & set(
        loaded
    )


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    titles=st.lists(st.text('ab ,;|\t"\né中', max_size=12).map("x{}x".format), min_size=1),
    separator=st.sampled_from(",;\t|"),
)
def test_any_title_survives_being_saved(tmp_path_factory, titles, separator):
    path = tmp_path_factory.getbasetemp() / "titles.csv"
    text = saved([("id", "title"), *enumerate(titles)], delimiter=separator)
    path.write_bytes(text.encode("utf-8-sig"))
    assert [row.document.title for row in stream_rows(str(path), ReadSettings())] == titles
