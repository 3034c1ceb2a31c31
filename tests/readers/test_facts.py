"""The years, office, legal status, language, priorities and citations of a patent."""

import json
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from patsynth.commands.read import read as read_command
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.storage import document_row, row_document
from patsynth_readers import read_file, stream_rows
from patsynth_readers.in_memory import as_documents, as_rows
from patsynth_readers.settings import ReadSettings
from patsynth_readers.values import year_of

AVIATION = Path(__file__).parents[3] / "shared" / "corpora" / "aviation"
EXPORT = (
    "id,title,Publication date,Application date,Priority numbers,Legal status,Cited by count\n"
    "EP1990001A1,Lamp,2021-03-04,2019-09-02,US 629901 P 20190102;;JP 990001 A 20180903,Pending,0\n"
)
LAMP = Document(
    id="EP1990001A1",
    title="Lamp",
    year=2018,
    priority_year=2018,
    filing_year=2019,
    publication_year=2021,
    office="EP",
    legal_status="pending",
    priority_countries=("US", "JP"),
    citations=0,
)


def test_every_fact_of_a_row(read):
    assert read(EXPORT).documents == [LAMP]


def test_the_command_shows_every_fact_and_a_stored_row_only_those_it_has(write):
    path = write("title\n一种折叠椅\n")
    shown = json.loads(CliRunner().invoke(read_command, [path]).stdout.splitlines()[0])
    assert (shown["language"], shown["office"], shown["priority_year"]) == ("zh", None, None)
    assert "office" not in document_row(SyntheticDocument(id="1", generator="g", strategy="s"))
    assert row_document(json.loads(json.dumps(document_row(LAMP)))) == LAMP


def test_patents_in_memory_keep_their_facts():
    assert [row.document for row in as_rows([LAMP])] == [LAMP]
    [document] = as_documents([{"title": "Lamp", "office": "Japan", "filing_year": 2019}])
    assert (document.office, document.year) == ("JP", 2019)


@pytest.mark.parametrize(
    ("header", "cells", "columns", "year"),
    [
        ("Publication date,Filing date", "2021-03-04,2019-09-02", {}, 2019),
        ("Publication date,Priority date", "2021-03-04,", {}, 2021),
        ("Year,Priority date", "2021,2018-09-03", {}, 2021),
        ("Issued,Priority date", "2021,2018-09-03", {"year": "Issued"}, 2021),
        ("Date,Priority date", "2021-03-04,2018-09-03", {}, 2018),
        ("Date,Priority", "2021-03-04,High", {}, 2021),
        ("Date of first priority claim,Published", "03.09.2018,yes", {}, 2018),
    ],
)
def test_the_year(read, header, cells, columns, year):
    assert read(f"title,{header}\nLamp,{cells}\n", columns=columns).documents[0].year == year


@pytest.mark.parametrize(
    ("cell", "year"),
    [
        ("2019-01-02 | 2018-09-03", 2018),
        ("DE 19901203 A 19990114", 1999),
        ("CN10733357 30 Jun 2021; US990001P 02 Jul 2020", 2020),
        ("9999-12-31", None),
    ],
)
def test_the_earliest_date_in_a_cell(cell, year):
    assert year_of(cell) == year


@pytest.mark.parametrize(
    "statuses",
    [
        {"ACTIVE": "granted", "PENDING": "pending", "DISCONTINUED": "dead", "UNKNOWN": "unknown"},
        {"Active": "alive", "Inactive": "dead", "": "unknown"},
        {"ALIVE": "alive", "DEAD": "dead", "Indeterminate": "unknown"},
        {"Expired - Fee Related": "dead", "Not-in-force": "dead", "Granted": "granted"},
        {"Patented Case": "granted", "Final Rejection Mailed": "pending", "Abandoned": "dead"},
        {"Grant of patent is intended": "pending", "Not yet granted": "pending"},
        {"授权 | 无效程序": "granted", "撤回-视为撤回": "dead", "实质审查 | 一案双申": "pending"},
        {"特許 有効": "granted", "特許 消滅": "dead", "審査中": "pending"},
        {"등록": "granted", "공개": "pending", "소멸(등록료불납)": "dead", "거절": "dead"},
    ],
)
def test_legal_status_in_the_words_of_each_service(read, statuses):
    rows = "".join(f"{n},Lamp,{cell}\n" for n, cell in enumerate(statuses))
    documents = read(f"id,title,Status\n{rows}").documents
    assert [each.legal_status for each in documents] == list(statuses.values())


def test_two_columns_for_a_fact_are_named_and_neither_is_read(read):
    reading = read("title,Status in May,Status in June\nLamp,Pending,Granted\n")
    assert reading.documents[0].legal_status is None
    assert "'legal_status=Status in May' or --column" in reading.summary.warnings[0]


def test_a_status_of_the_analysts_work_is_no_legal_status(read):
    assert read("title,Status\nLamp,done\nDesk,to read\n").documents[0].legal_status is None


def test_the_office_is_the_numbers_and_else_the_columns(read):
    content = (
        "id,title,Patent office\nEP1990001,A,DE\n特許7990001,B,\n7,C,中国\n10-2020-0990001,D,\n"
    )
    assert [each.office for each in read(content).documents] == ["EP", "JP", "CN", "KR"]


def test_merged_rows_keep_the_earliest_years_and_the_furthest_status(inputs):
    found = inputs(
        "id,title,labels,Publication date,Legal status\nEP1990001B1,Lamp,A,2023-05-03,Lapsed\n",
        unlabelled=[EXPORT],
    )
    [[lamp]] = found.labelled
    assert (lamp.year, lamp.publication_year, lamp.legal_status) == (2018, 2021, "dead")
    assert (lamp.priority_countries, lamp.citations) == (("US", "JP"), 0)


@pytest.mark.skipif(not AVIATION.exists(), reason="the export may not be redistributed")
def test_a_real_export():
    rows = [each.document for each in stream_rows(str(AVIATION / "first.xlsx"), ReadSettings())]
    assert Counter(each.legal_status for each in rows)["dead"] == 439
    assert len({each.office for each in rows}) == 25
    assert all(each.year == each.filing_year <= each.publication_year for each in rows)
    assert len(read_file(str(AVIATION / "first.xlsx"), ReadSettings()).documents) == 1132
