"""Which rows are one patent, however their numbers are written and wherever they stand."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_readers.families import group_families
from patsynth_readers.labelling import load
from patsynth_readers.merging import PatentIndex, merge
from patsynth_readers.numbers import id_of, parse_number
from patsynth_readers.records import Record
from patsynth_readers.rows import stream_rows
from patsynth_readers.settings import ReadSettings

SPELLINGS = [
    (
        "JP2020-12345A",
        "JP2020012345A",
        "特開2020-12345",
        "JP202012345A",
    ),
    ("JPH0512345A", "JPH05-12345 A", "特開平5-12345", "JP1993012345A", "JP05012345A"),
    ("JP2020012345U",),
    ("KR1020200012345A", "KR20200012345A", "KR 10-2020-0012345 A", "KR2020-12345A"),
    ("KR2020200012345U", "KR20200012345U"),
    ("KR101990001B1", "KR10-1990001-0000 B1"),
    ("WO05012345", "WO2005/012345 A1", "WO2005012345A3", "WO 05/12345", "WO200512345"),
    ("WO9912345A1", "WO1999012345", "WO 99/12345"),
    ("WO0012345A1", "WO2000012345"),
    ("CN119900001A", "CN119900001B", "CN 119900001 C"),
    ("CN1990001A",),
    ("CN1990001C",),
    ("DE102019990001A1", "DE 10 2019 990 001 B4"),
    ("DE1990001A1", "DE000001990001C2"),
    ("DE1990001U1",),
    ("ES1990001U", "ES1990001Y"),
    ("IN990DELNP2012A", "IN990/DELNP/2012"),
    ("004-805-990-009-40X", "US004-805-990-009-40X", "https://lens.org/004-805-990-009-40X"),
]


def test_each_office_has_one_number_for_its_spellings():
    numbers = [{parse_number(id_of(each)) for each in spellings} for spellings in SPELLINGS]
    assert [each for each in numbers if len(each) > 1] == []
    assert len(set().union(*numbers)) == len(SPELLINGS)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["JP", "WO", "KR"]), st.integers(2000, 2030), st.integers(1, 299_999))
def test_a_year_and_a_serial_however_padded(office, year, serial):
    digits = f"{year}{serial:0{7 if office == 'KR' else 6}}"
    forms = [f"{office}{digits}A", f"{office}{year}-{serial}A", f"{office} {year}/{serial:06} A"]
    assert {parse_number(each).serial for each in forms} == {digits}


@pytest.mark.parametrize(
    ("labelled", "exported"),
    [
        ("BY11595U", ["BY11595U"]),
        ("IL38910", ["IL38910A"]),
        ("IN990DELNP2012A", ["IN990DELNP2012A"]),
        ("CN119900001B", ["CN119900001A", "CN119900001B"]),
        ("AT990001B1", ["AT990001A1", "AT990001B1"]),
        ("JP2020-12345A", ["JP2020012345A"]),
    ],
)
def test_a_number_alone_finds_its_patent_in_another_file(inputs, labelled, exported):
    export = "id,title\n" + "".join(f"{each},Lamp\n" for each in exported)
    found = inputs(f"id,labels\n{labelled},A\n", unlabelled=[export])
    assert [each.title for each in found.labelled[0]] == ["Lamp"]


def test_an_application_and_its_grant_are_one_whatever_their_titles(read):
    assert len(read("id,title\nCN119900001A,Lamp\nCN119900001B,A light\n").documents) == 1


@pytest.mark.parametrize(
    ("header", "first", "second", "ids"),
    [
        ("appln_auth,appln_nr", "EP,19990001", "US,19990001", ["EP19990001", "US19990001"]),
        ("appln_id,appln_auth", "499000001,EP", "499000002,EP", ["499000001", "499000002"]),
        ("Country,Number,Kind", "JP,3990001,U", "JP,3990002,B2", ["JP3990001U", "JP3990002B2"]),
        ("Country,Serial", "FR,2990001", "FR,2990002", ["FR2990001", "FR2990002"]),
        ("pat_num", "9900001", "9900002", ["9900001", "9900002"]),
        (
            "Jurisdiction,Lens ID",
            "US,004-805-990-009-407",
            "US,004-805-990-009-408",
            ["004-805-990-009-407", "004-805-990-009-408"],
        ),
        (
            "link",
            "https://patents.example/patent/US9900001B2/en",
            "https://office.example/biblio?CC=EP&NR=1990001A1&KC=A1",
            ["US9900001B2", "EP1990001A1"],
        ),
        (
            "Patent number,Application number",
            "3990001,2001-990001",
            "3990001,2004-990007",
            ["3990001", "3990001#2"],
        ),
    ],
)
def test_a_shared_text_does_not_join_two_numbers(read, header, first, second, ids):
    content = f"title,abstract,{header}\nLamp,It shines.,{first}\nLamp,It shines.,{second}\n"
    assert [each.id for each in read(content).documents] == ids


def test_two_unknown_columns_of_numbers_are_named(read):
    content = "title,Ours,Theirs\nLamp,US9900001,EP1990001\n"
    with pytest.raises(InputError, match="--column 'id=Ours' or --column 'id=Theirs'"):
        read(content)
    assert read(content, columns={"id": "Theirs"}).documents[0].id == "EP1990001"


def test_an_application_number_is_not_the_publication_that_is_written_alike(inputs):
    found = inputs(
        "Application number,title,labels\nKR1020200012345,Lamp,A\n",
        unlabelled=["Publication number,title\nKR20200012345A,Desk\n"],
    )
    assert [each.title for each in (*found.labelled[0], *found.unlabelled)] == ["Lamp", "Desk"]


def test_publications_of_one_application_are_one_family(write):
    rows = ["US20199900001A1,15/990001", "US19900001B2,15990001", "EP1990001A1,15990001"]
    path = write("Publication number,Application number,title\n" + ",Lamp\n".join([*rows, ""]))
    file = load(stream_rows(path, ReadSettings()), None, count_labels=False)
    assert group_families(merge([file.records], ["documents"])) == [0, 0, 2]


def test_a_patent_that_was_logged_with_its_publication_year_is_found():
    index = PatentIndex()
    lamp = Document(id="1", title="Lamp", year=2018, priority_year=2018, publication_year=2021)
    index.add([Record(2, lamp, False, other_cells=1)], "unlabelled")
    found = [
        index.find(Record(0, Document(id="7", title="Lamp", year=x), False)) for x in (2021, 2005)
    ]
    assert found == [0, None]
