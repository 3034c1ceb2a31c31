import datetime
import json
import struct

import datasets
import pyarrow
import pyarrow.parquet
import pytest

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_readers import is_hub_name, limits, read_file, read_inputs, stream_rows
from patsynth_readers.settings import ReadSettings

RECORDS = [
    {"id": "US9900001", "title": "Chair", "labels": ["Seats", "Hinges"]},
    {"id": "US9900002", "title": "Saddle", "labels": ["Seats"]},
]
DOCUMENTS = [
    Document(**record | {"labels": tuple(record["labels"])}, office=record["id"][:2])
    for record in RECORDS
]
GRANT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "grant.dtd" [ {entities} ]>
<us-patent-grant><us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>{number}</doc-number>
<kind>B2</kind><date>20200107</date></document-id></publication-reference>
<classifications-cpc><main-cpc><classification-cpc><section>A</section><class>47</class>
<subclass>C</subclass><main-group>4</main-group><subgroup>04</subgroup></classification-cpc>
</main-cpc></classifications-cpc>
<invention-title>{title}</invention-title>
<assignees><assignee><addressbook><orgname>Seat Works</orgname></addressbook></assignee></assignees>
</us-bibliographic-data-grant>
<abstract><p>It folds.</p><p>It holds CO<sub>2</sub>.</p></abstract>
<claims><claim><claim-text>1. A chair:<claim-text>a leg.</claim-text></claim-text></claim>
<claim><claim-text>2. Another.</claim-text></claim></claims></us-patent-grant>
"""


def documents_of(source, **settings):
    return read_file(str(source), ReadSettings(**settings)).documents


def test_the_sheet_with_patents_is_found(workbook):
    path = workbook(
        Cover=[["Landscape"]],
        Review=[
            ["Round one"],
            ["Patent No.", "Title", "Date"],
            [9900001.0, "Chair", datetime.date(2020, 1, 7), "unsure"],
        ],
    )
    assert documents_of(path) == [Document(id="9900001", title="Chair", year=2020)]
    [row] = stream_rows(path, ReadSettings())
    assert row.cells == (9900001, "Chair", datetime.datetime(2020, 1, 7), "unsure")


def test_an_old_workbook(read):
    def record(code, data):
        return struct.pack("<HH", code, len(data)) + data

    def cell(row, column, value):
        place = struct.pack("<HH3x", row, column)
        if isinstance(value, str):
            return record(0x04, place + bytes([len(value)]) + value.encode())
        return record(0x03, place + struct.pack("<d", value))

    # BIFF2, the simplest form of .xls: a start record, one record a cell, an end record.
    cells = [(0, 0, "id"), (0, 1, "title"), (1, 0, 9900001), (1, 1, "Chair")]
    content = record(0x09, b"\x02\0\x10\0") + b"".join(cell(*each) for each in cells)
    reading = read(content + record(0x0A, b""), "a.xls")
    assert reading.documents == [Document(id="9900001", title="Chair")]


def test_two_sheets_of_patents_need_a_choice(workbook):
    path = workbook(Old=[["title"], ["Chair"]], New=[["title"], ["Desk"]])
    with pytest.raises(InputError, match=r"'Old', 'New'.*--sheet NAME"):
        documents_of(path)
    assert documents_of(path, sheet="new")[0].title == "Desk"


def test_a_sheet_that_is_named_without_its_space_is_the_one_read(workbook):
    path = workbook(**{"train": [["title"], ["Chair"]], "New rows": [["title"], ["Desk"]]})
    assert documents_of(path, sheet="newrows")[0].title == "Desk"


def test_an_unknown_sheet_is_refused(workbook):
    with pytest.raises(InputError, match=r"no sheet 'Nwe'.*'New'"):
        documents_of(workbook(New=[["title"], ["Desk"]]), sheet="Nwe")


def test_a_title_saved_as_a_formula_stays_text(workbook, read):
    path = workbook(Data=[["id", "title"], [1, "=1+1 chair"], [], [2, "Desk"]])
    assert [each.title for each in documents_of(path)] == ["=1+1 chair", "Desk"]
    assert read("title\n'=1+1 chair\n").documents[0].title == "=1+1 chair"


def test_a_workbook_is_measured_unpacked(workbook, monkeypatch):
    path = workbook(Data=[["title"], *([f"{row}" + "a" * 30_000] for row in range(9))])
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacked, over the limit"):
        documents_of(path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.parquet", "a.jsonl", "a.xml", "a.pdf"])
def test_a_file_that_is_not_what_its_name_says(read, name):
    with pytest.raises(InputError, match=name):
        read("id,title\n1,Chair\n", name)


def test_json_lines_and_arrays(read):
    assert read("\n\n".join(map(json.dumps, RECORDS)), "a.jsonl").documents == DOCUMENTS
    assert read(json.dumps(RECORDS, indent=2), "a.json").documents == DOCUMENTS
    with pytest.raises(InputError, match="line 2: not JSON"):
        read('{"title": "Chair"}\n{"title": "De', "a.jsonl")


def test_nested_records_and_keys_that_come_late(read):
    titles = [{"text": "Chaise", "lang": "fr"}, {"text": "Chair", "lang": "en"}]
    records = [
        {"biblio": {"invention_title": titles}},
        {"meta": {"ref": "X1"}, "claims": [{"claims": [{"claim_text": ["1. A.", "2. B."]}]}]},
    ]
    reading = read("\n".join(map(json.dumps, records)), "a.jsonl", columns={"id": "meta.ref"})
    assert reading.documents == [Document(id="1", title="Chair"), Document(id="X1", claim="1. A.")]


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert documents_of(tmp_path / "a.parquet") == DOCUMENTS


def test_uspto_documents_end_to_end(read):
    grants = [GRANT.format(entities="", number=f"0990000{n}", title="Chair") for n in (1, 2)]
    listing = '<?xml version="1.0"?><sequence-cwu/>'
    reading = read(grants[0] + listing + grants[1], "grants.xml")
    assert reading.documents[1] == Document(
        id="09900002",
        title="Chair",
        abstract="It folds. It holds CO2.",
        claim="1. A chair: a leg.",
        codes=("A47C4/04",),
        year=2020,
        publication_year=2020,
        office="US",
        applicants=("Seat Works",),
    )
    assert "  3 rows: 2 documents, 1 blank or not a patent" in reading.summary.lines()


def test_xml_entities_are_never_expanded(read, write):
    private = write("private", "private.txt")
    for entity in ('<!ENTITY e "boom">', f'<!ENTITY e SYSTEM "file://{private}">'):
        with pytest.raises(InputError, match="line 1: the document declares XML entities"):
            read(GRANT.format(entities=entity, number=1, title="&e;"), "grants.xml")


def test_broken_xml_is_placed_in_the_whole_file(read):
    grants = [GRANT.format(entities="", number=1, title=title) for title in ("Chair", "A & B")]
    with pytest.raises(InputError, match=f"line {GRANT.count(chr(10)) + 9}: broken XML"):
        read("".join(grants), "grants.xml")


@pytest.fixture
def splits():
    labels = datasets.List(datasets.ClassLabel(names=["Hinges", "Seats"]))
    features = {"id": datasets.Value("string"), "title": datasets.Value("string"), "labels": labels}
    dataset = datasets.Dataset.from_list(RECORDS, features=datasets.Features(features))
    return datasets.DatasetDict(train=dataset.select([0]), test=dataset.select([1]))


def test_a_saved_dataset_gives_each_role_its_split(splits, tmp_path):
    splits.save_to_disk(tmp_path)
    folder = str(tmp_path)
    inputs = read_inputs(
        documents=[folder],
        labels=None,
        validation=None,
        test=folder,
        unlabelled=[],
        settings=ReadSettings(),
    )
    assert (inputs.labelled, inputs.test) == ([DOCUMENTS[:1]], DOCUMENTS[1:])


def test_a_folder_of_data_files(splits, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    for name, split in splits.items():
        split.to_parquet(tmp_path / "set" / "data" / f"{name}-00000-of-00001.parquet")
    assert documents_of(tmp_path / "set", sheet="test") == DOCUMENTS[1:]


def test_two_folders_with_one_name_and_card_give_their_own_rows(tmp_path):
    card = "---\nconfigs:\n- config_name: default\n  data_files: rows.jsonl\n---\n"
    for record, document in zip(RECORDS, DOCUMENTS, strict=True):
        (folder := tmp_path / record["id"] / "corpus").mkdir(parents=True)
        (folder / "README.md").write_text(card)
        (folder / "rows.jsonl").write_text(json.dumps(record))
        assert documents_of(str(folder)) == [document]


def test_a_hub_name_goes_to_datasets(splits, monkeypatch):
    monkeypatch.setattr(datasets, "load_dataset", {"owner/chairs": splits}.__getitem__)
    assert documents_of("owner/chairs") == DOCUMENTS[:1]
    with pytest.raises(InputError, match=r"owner/desks cannot be read.*dataset's name"):
        documents_of("owner/desks")


def test_a_slip_in_a_path_is_no_hub_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    assert is_hub_name("owner/chairs")
    assert not any(map(is_hub_name, ["data/chairs", "dta/chairs.csv", "chairs", "/a/b", "a/b/c"]))
    with pytest.raises(InputError, match="does not exist"):
        documents_of("dta/chairs.csv")
