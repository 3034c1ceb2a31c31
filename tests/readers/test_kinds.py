"""Faults of the kinds in misread/, in other layouts."""

import json

import openpyxl
import pytest

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import read_file, read_taxonomy, stream_rows
from patsynth_readers.settings import ReadSettings

PROSE = "A chair has four legs that fold flat against its seat when a lever is pulled. " * 3


def field(reading, name):
    return [getattr(document, name) for document in reading.documents]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("No,Ref,Title\n1,US9900001B2,Lamp\n2,EP1990002A1,Lamp\n", ["US9900001B2", "EP1990002A1"]),
        ("id,Application number,Title\n1,13/990001,A\n2,13/990002,B\n", ["13/990001", "13/990002"]),
        ("Publication,Number,Title\n2020-01-07,9900001,Lamp\n", ["9900001"]),
        ("公开号,授权公告号,标题\nCN1990001A,,灯\n,CN2990002U,椅\n", ["CN1990001A", "CN2990002U"]),
        ("Office,Number,Title\nEP,1990003,Lamp\ndk,1990003,Lamp\n", ["EP1990003", "DK1990003"]),
        ("Country,Number,Title\nJP,3990001,Lamp\nJP,3990001,Desk\n", ["JP3990001", "JP3990001#2"]),
        ("patent_id,title,assignee,country\n9900001,Lamp,Hikari KK,JP\n", ["9900001"]),
        ("No,Title,Cited patent\n1,Lamp,US9900001\n2,Desk,US9900002\n", ["1", "2"]),
        ('Title\n"(EP1990001)\nLamp"\n', ["EP1990001"]),
        ("id,title\nNA,Lamp\nNA,Desk\n", ["1", "2"]),
        ("title,year\nLamp,1990\nLamp,2004\nLamp,1990\n", ["1", "2"]),
        ("title,Docket\nLamp,a7\nLamp,b9\n", ["1", "2"]),
        ("id,title\n特許7990001,灯\nJP7990001B2,Lamp\n", ["特許7990001"]),
    ],
)
def test_identity(read, content, ids):
    assert field(read(content), "id") == ids


def test_a_row_without_text_does_not_answer_for_the_row_above(read):
    reading = read("family,title,relevant\n71,Lamp,no\n72,,yes\n,,yes\n")
    assert (field(reading, "labels"), reading.summary.without_text) == ([()], 2)


def test_relatives_are_joined_across_files_and_through_a_member_that_is_absent(inputs):
    header = "id,title,labels,INPADOC Family Members\n"
    found = inputs(
        header + "US9900001B2,Lamp,A,US9900001B2 | WO2019990001A1\nUS9900002B2,Desk,A,\n",
        test=header + "EP1990001A1,Light,A,WO2019990001A1 | JP2019990001A\n",
        unlabelled=["id,title,family id\nJP 2019-990001 A,Torch,7700\n"],
    )
    everything = [*found.labelled[0], *found.test, *found.unlabelled]
    assert [each.family for each in everything] == ["7700", None, "7700", "7700"]


def test_a_family_column_may_list_members_or_say_na(read):
    lists = "US9900001B2,A,US9900001B2; EP1990001A1\nEP1990001A1,B,EP1990001A1; US9900001B2\n"
    assert field(read(f"id,title,family\n{lists}"), "family") == ["EP1990001"] * 2
    assert field(read("title,family\nLamp,NA\nDesk,unknown\n"), "family") == [None, None]


@pytest.mark.parametrize(
    "header",
    [
        "Granted?",
        "has a WO member",
        "Is litigated",
        "In force",
        "Key patent",
        "분할출원 여부",
        "SEP",
    ],
)
def test_bookkeeping_is_no_label(read, header):
    reading = read(f"title,{header},Image processing\nLamp,Yes,x\nDesk,No,\n")
    assert field(reading, "labels") == [("Image processing",), ()]
    assert reading.answered == {"1"}


def test_a_class_column_under_an_unknown_header_is_used_and_named(read):
    reading = read("title,Granted,Technology category\nLamp,yes,Light\nDesk,no,Tables\n")
    assert field(reading, "labels") == [("Light",), ("Tables",)]
    assert "taken from 'Technology category'" in reading.summary.warnings[0]


@pytest.mark.parametrize(
    "header",
    [
        "id,Title,Power,,Switch,\n,,Mains,Other,Dusk,Other",
        ",,Power,,Switch,\nid,Title,Mains,Other,Dusk,Other",
        "My lamps\n,,Technology,,,\n,,Power,,Switch,\nid,Title,Mains,Other,Dusk,Other",
    ],
)
def test_groups_of_ticks_in_a_header_saved_as_csv(read, header):
    reading = read(f"{header}\n1,Lamp,x,,,x\n2,Torch,,x,x,\n")
    assert field(reading, "labels") == [
        ("Power > Mains", "Switch > Other"),
        ("Power > Other", "Switch > Dusk"),
    ]


def test_a_note_above_tick_columns_is_no_group(read):
    reading = read(",,Tick with x,,\nid,Title,Mains,Solar,Dusk\n1,Lamp,x,x,x\n")
    assert field(reading, "labels") == [("Mains", "Solar", "Dusk")]


def merged(tmp_path, rows, *ranges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for each in ranges:
        book.active.merge_cells(each)
    book.save(tmp_path / "merged.xlsx")
    return str(tmp_path / "merged.xlsx")


def test_a_group_ends_with_its_merged_cell_and_yields_to_a_taxonomy(tmp_path):
    rows = [[None, "Power"], ["Title", "Mains", "Solar", "Dusk"], ["Lamp", "x", "x", "x"]]
    path = merged(tmp_path, rows, "B1:C1")
    assert field(read_file(path, ReadSettings()), "labels") == [
        ("Power > Mains", "Power > Solar", "Dusk")
    ]
    flat = Taxonomy(Label(name, name) for name in rows[1][1:])
    assert field(read_file(path, ReadSettings(), flat), "labels") == [flat.ids]


def test_a_label_merged_down_belongs_to_each_row(tmp_path):
    rows = [["Category", "Title"], ["Light", "Lamp"], [None, "Torch"], [None, "Desk"]]
    reading = read_file(merged(tmp_path, rows, "A2:A3"), ReadSettings())
    assert field(reading, "labels") == [("Light",), ("Light",), ()]


@pytest.mark.parametrize("header", ["Level 1,Level 2,Level 3", "대분류,중분류,소분류"])
def test_three_levels_beside_the_patents(read, header):
    reading = read(f"title,{header}\nShears,Garden,Cutting,Shears\nHose,Garden,Watering,\n")
    assert field(reading, "labels") == [("Garden > Cutting > Shears",), ("Garden > Watering",)]


@pytest.mark.parametrize(
    "content",
    [
        "L1,L2,L3\nA,B,C\n,,D\n,E,\n",
        "Tier 1,Tier 2,Tier 3\nA,,\n,B,\n,,C\n,,D\n,E,\n",
        "ID,Category,Subcategory,Detail\n1,A,B,C\n2,A,B,D\n3,A,E,\n",
        "一级分类,二级分类,三级分类\nA,B,C\nA,B,D\nA,E,\n",
    ],
)
def test_taxonomies_by_level(write, content):
    ids = {"A", "A > B", "A > B > C", "A > B > D", "A > E"}
    assert set(read_taxonomy(write(content)).ids) == ids


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("Title,Title (English)\nKlappstuhl,Folding chair\n", "Folding chair"),
        ("title_de,title_en\nKlappstuhl,\n", "Klappstuhl"),
        ("标题 (中文),标题（翻译）\n折叠椅,Folding chair\n", "Folding chair"),  # noqa: RUF001
        ("Title,Title - DWPI\nStuhl mit Lehne,Chair with a back\n", "Chair with a back"),
        ("Title,Title - DWPI\nChair,Chair for the garden\n", "Chair"),
        ("Title,English title\nChair of oak,Chair of oak with arms\n", "Chair of oak with arms"),
        ("Title\n(FR) Chaise pliante (EN) Folding chair\n", "Folding chair"),
        (
            "Title\n\"[{'text': 'Stuhl', 'lang': 'de'}, {'text': 'Chair', 'lang': 'en'}]\"\n",
            "Chair",
        ),
    ],
)
def test_the_fullest_english_title(read, content, title):
    assert field(read(content), "title") == [title]


@pytest.mark.parametrize(
    "second", ["Nummer,Titel,Jahr", "text,text,text", "The office's number,As filed,When published"]
)
def test_a_second_header_row_is_no_patent(read, second):
    reading = read(f"id,title,year\n{second}\nUS9900001,Lamp,2020\nUS9900002,Desk,2021\n")
    assert field(reading, "title") == ["Lamp", "Desk"]


def test_a_first_patent_without_a_number_is_no_header(read):
    reading = read("id,title,year\npending,Sofa,\nUS9900001,Lamp,2020\nUS9900002,Desk,2021\n")
    assert len(reading.documents) == 3


@pytest.mark.parametrize(
    ("header", "cell", "name", "value"),
    [
        ("Gist", PROSE, "abstract", PROSE.strip()),
        ("Symbols", "A47C 4/04", "codes", ("A47C4/04",)),
        ("Ref", "US9900001B2", "id", "US9900001B2"),
    ],
)
def test_an_unused_column_is_pointed_out_with_a_remedy_that_works(read, header, cell, name, value):
    content = f"id,title,{header}\ndoc-1,Chair,{cell}\n"
    [warning] = read(content).summary.warnings
    assert f"--column '{name}={header}'" in warning
    reading = read(content, columns={name: header})
    assert (field(reading, name), reading.summary.warnings) == ([value], [])


def test_additional_codes_join_those_of_their_scheme(read):
    content = "title,CPCI,CPCA,IPC\nLamp,F21S8/08,Y02B20/72,F21S8/00\nDesk,,Y02B20/72,A47B9/00\n"
    assert field(read(content), "codes") == [("F21S8/08", "Y02B20/72"), ("A47B9/00",)]


PATENTS = [{"id": "US9900001", "title": "Lamp"}, {"id": "US9900002", "title": "Desk"}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"title": "My search", "total": 2, "data": PATENTS}, indent=1),
        json.dumps({"response": {"results": {"docs": PATENTS}}, "errors": [{"code": 1}]}),
        json.dumps({each["id"]: {"title": each["title"]} for each in PATENTS}, indent=1),
        json.dumps({"patents": {each["id"]: {"title": each["title"]} for each in PATENTS}}),
        json.dumps(
            {"id": {"0": "US9900001", "1": "US9900002"}, "title": {"0": "Lamp", "1": "Desk"}}
        ),
        "\n".join(json.dumps({"page": 1, "patents": [each]}) for each in PATENTS),
        "\n".join(json.dumps(each | {"cited": [{"title": "Other"}]}) for each in PATENTS),
    ],
)
def test_records_within_a_json_object(read, content):
    assert [
        {"id": each.id, "title": each.title} for each in read(content, "a.json").documents
    ] == PATENTS


def test_several_lists_in_a_json_object_are_sheets(read):
    content = json.dumps({"old": PATENTS[:1], "new": PATENTS[1:]})
    with pytest.raises(InputError, match=r"'old', 'new'.*--sheet"):
        read(content, "a.json")
    assert field(read(content, "a.json", sheet="new"), "title") == ["Desk"]


def test_people_and_codes_in_a_patentsview_record(read):
    person = {"assignee_individual_name_first": "Ilka", "assignee_individual_name_last": "Varga"}
    record = {
        "patent_title": "Lamp",
        "assignees": [{"assignee_organization": "Hikari KK"}, person],
        "cpc_current": [{"cpc_subclass_id": "F21S", "cpc_group_id": "F21S8/08"}],
    }
    [document] = read(json.dumps({"patents": [record]}), "a.json").documents
    assert (document.applicants, document.codes) == (("Hikari KK", "Ilka Varga"), ("F21S8/08",))


def test_half_a_surrogate_pair_is_not_passed_through(write):
    path = write('{"title": "Lamp", "note\\udc00": ["a\\ud83d b \\ud83d\\ude00"]}', "a.jsonl")
    stream = stream_rows(path, ReadSettings())
    assert (stream.header, next(iter(stream)).cells) == (("title", "note"), ("Lamp", ["a b 😀"]))


def test_ris_from_zotero_and_one_that_is_cut_short(read):
    record = (
        "TY  - PAT\nTI  - Lamp\nAB  - It is\nbright.\nSN  - US9900001\nA2  - US\nPB  - Hikari KK\n"
    )
    [document] = read(f"{record}ER  -\n", "a.txt").documents
    assert (document.id, document.abstract) == ("US9900001", "It is bright.")
    assert document.applicants == ("Hikari KK",)
    with pytest.raises(InputError, match="line 9: this record has no line 'ER'"):
        read(f"{record}ER  -\n{record}", "a.ris")


def test_cancelled_claims_in_xml(read):
    claims = "".join(
        f"<claim><claim-text>{text}</claim-text></claim>"
        for text in ("<b>1</b>-<b>9</b>. (canceled)", "10. A lamp.", "11. The lamp of claim 10.")
    )
    content = f"<us-patent-application><claims>{claims}</claims></us-patent-application>"
    assert field(read(content, "a.xml"), "claim") == ["10. A lamp."]


def test_a_file_without_any_text_is_refused(read):
    with pytest.raises(InputError, match="No row has a title"):
        read("id,title\nUS9900001,\nUS9900002,NA\n")


@pytest.mark.parametrize(
    ("common", "rare", "warned"),
    [
        ("Metals - Silver", "Metals - Gold", False),
        ("Component - Transistors", "Component - Resistors", False),
        ("Type A", "Type B", False),
        ("LCD", "LED", False),
        ("Absorption", "Adsorption", False),
        ("Batteries", "Battery", True),
        ("Non-ferrous", "Non ferrous", True),
        ("Recovered Metals - Silver", "Recovered Metals - Sliver", True),
    ],
)
def test_only_likely_slips_are_warned_of(read, common, rare, warned):
    rows = [f"{n},Adsorption unit {n},{label}\n" for n, label in enumerate([common] * 3 + [rare])]
    warnings = read("id,title,labels\n" + "".join(rows)).summary.warnings
    assert [f"{rare!r} looks like {common!r}" in each for each in warnings] == [True] * warned


def test_ticks_under_headers_that_mean_something_else_elsewhere(read):
    reading = read("id,title,Level 1,Level 2,Office\n9900001,Car,x,,yes\n9900002,Bus,,x,no\n")
    assert field(reading, "labels") == [("Level 1", "Office"), ("Level 2",)]
    assert field(reading, "id") == ["9900001", "9900002"]


def test_ris_with_other_spacing(read):
    content = "TY - PAT\nTI - Lamp\nAB\xa0\xa0\u2013 It shines.\nER -\n"
    assert field(read(content, "a.ris"), "text") == ["Lamp\nIt shines."]
