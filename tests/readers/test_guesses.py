"""A column is chosen by its values, and where two pass the reader asks."""

from pathlib import Path

import pytest

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import read_file, read_taxonomy, stream_rows
from patsynth_readers.settings import ReadSettings

TAXONOMIES = Path(__file__).parent / "misread" / "taxonomy"


def sheet(header, *cells):
    return f"id,title,{header}\n" + "".join(f"{n},T{n},{cell}\n" for n, cell in enumerate(cells))


def answers(reading):
    """Each row's labels, or None if it gave no answer."""
    return [each.labels if each.id in reading.answered else None for each in reading.documents]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("included", ["1", "0", "-1"], [("included",), (), None]),
        ("label", ["1.0", "0.0", "-1.0"], [("label",), (), None]),
        ("included", ["1.00E+00", "0.00", "(1)"], [("included",), (), None]),
        ("label", ["+1", "-1"], [("label",), ()]),
        ("Solar,Wind", ["1,-1", "-1,1"], [("Solar",), ("Wind",)]),
        ("label", ["-1", "1", "2"], [("-1",), ("1",), ("2",)]),
        ("Class", ["positive", "negative"], [("Class",), ()]),
        ("Class", ["Roofs", "negative"], [("Roofs",), ()]),
        ("Class", ["Positive", "Negative", "Case"], [("Positive",), ("Negative",), ("Case",)]),
        ("cpc_section", ["Y", "Y"], [None, None]),
        ("Part", ["Y", "Y", "H"], [None, None, None]),
        ("asreview_label,asreview_prior", ["1,1", "0,1"], [("asreview_label",), ()]),
        ("Technology class", ["1", "2", "1"], [("1",), ("2",), ("1",)]),
        ("Cluster no,Cluster name", ["1,Roofs", "2,Bins"], [("Roofs",), ("Bins",)]),
        ("Main topic", ["1. Roofs", "2.1 Bins"], [("1. Roofs",), ("2.1 Bins",)]),
        ("label", ["2", "2", "2.0", "3"], [("2",), ("2",), ("2",), ("3",)]),
        ("Class 1,Class 2", ["x,", "x,x"], [("Class 1",), ("Class 1", "Class 2")]),
        ("Correct?,Area", ["Y,Roofs", "N,Bins", "Y,Bins"], [("Roofs",), ("Bins",), ("Bins",)]),
        (
            "Site,Prediction,OK,Area",
            ["Ulm,Bins,n,Roofs", "Ulm,Bins,y,Bins", "Pau,Roofs,n,Bins"],
            [("Roofs",), ("Bins",), ("Bins",)],
        ),
        ("sentiment", ['"{""choices"": [""A"", ""B""]}"', "B"], [("A", "B"), ("B",)]),
        ("label", ['"[{""taxonomy"": [[""A"", ""B""], [""C""]]}]"'], [("A > B", "C")]),
        ("label", ["A/B", "A/C/D", "E"], [("A", "A > B"), ("A", "A > C/D"), ("E",)]),
        (
            "label",
            ["Shredding/Crushing", "Shredding", "Sorting/Sieving"],
            [("Shredding/Crushing",), ("Shredding",), ("Sorting/Sieving",)],
        ),
        ("label", ["AC/DC", "DC/AC", "DC/DC"], [("AC/DC",), ("DC/AC",), ("DC/DC",)]),
        ("label", ["A61B5/00", "A61B5/02"], [("A61B5/00",), ("A61B5/02",)]),
    ],
)
def test_labels(read, header, cells, expected):
    assert answers(read(sheet(header, *cells))) == expected


def test_a_slash_in_a_few_flat_labels_is_part_of_their_names(read):
    labels = ["Goods/Item - Lamps", "Goods/Item - Cells", "Sorting", "Melting", "Washing"]
    assert answers(read(sheet("label", *labels))) == [(each,) for each in labels]


def test_slashes_match_the_paths_of_a_taxonomy(read):
    taxonomy = Taxonomy([Label("a", "Roofs"), Label("b", "Tiles", "a"), Label("c", "Wet/Dry")])
    reading = read(sheet("label", "Roofs / Tiles", "wet/dry"), taxonomy=taxonomy)
    assert answers(reading) == [("b",), ("c",)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Solar,Market segment", ["x,Homes", ",Cars"]),
        ("Use category,Market segment", ["Heat,Homes"]),
    ],
)
def test_two_columns_of_labels_are_named_unless_the_taxonomy_decides(read, write, header, cells):
    content, first = sheet(header, *cells), header.partition(",")[0]
    with pytest.raises(InputError, match=f"'labels={first}' or --column 'labels=Market segment'"):
        read(content)
    markets = Taxonomy([Label("Homes", "Homes"), Label("Cars", "Cars")])
    assert answers(read(content, taxonomy=markets))[0] == ("Homes",)
    assert answers(read(content, columns={"labels": "Market segment"}))[0] == ("Homes",)
    assert len(list(stream_rows(write(content), ReadSettings()))) == len(cells)


@pytest.mark.parametrize(
    ("header", "cells", "names"),
    [
        ("Applicant,Owner", ["Corporate,Ulmark AG", "Academic,Univ Pau"], ("Ulmark AG",)),
        ("Assignee origin,Assignee group", ["Germany,Ulmark AG"], ("Ulmark AG",)),
        ("Assignee as filed,Assignee cleaned", ["ULMARK A.G.,Ulmark"], ("Ulmark",)),
        ("Assignee", ["RB&K; Mobility"], ("RB&K Mobility",)),
        ("Assignee", ["RB&K; Ulmark AG", "Wenlo Inc; Brisk Ltd"], ("RB&K", "Ulmark AG")),
        ("Assignee", ["RB&K; Ulmark", "Ulmark"], ("RB&K", "Ulmark")),
        ("Assignee", ["VARGA; ILKA", "ULMARK AG"], ("VARGA, ILKA",)),
        ("Assignee", ["VAN ORLEN; PIA | BRISK | WENLO"], ("VAN ORLEN, PIA", "BRISK", "WENLO")),
        ("Assignee", ["BRISK; WENLO", "ULMARK"], ("BRISK", "WENLO")),
        ("Assignee", ["BRISK; WENLO", "ULMARK AG; UNIV PAU"], ("BRISK", "WENLO")),
    ],
)
def test_applicants(read, header, cells, names):
    assert read(sheet(header, *cells)).documents[0].applicants == names


def test_two_columns_of_applicants_are_named(read):
    with pytest.raises(InputError, match=r"'applicants=Old assignee' or .*New assignee"):
        read(sheet("Old assignee,New assignee", "Ulmark AG,Wenlo Inc"))


@pytest.mark.parametrize(
    ("header", "cell", "abstract"),
    [
        ("Abstract,Text", "Yes,It shines.", "It shines."),
        (
            "Abstract",
            "[DE DE1990001A1]: Sie leuchtet. | [EN US9900001B2]: It shines.",
            "It shines.",
        ),
        ("Abstract", '"[US9900001B2]: It shines."', "It shines."),
        ("Abstract", '"一种灯\n具。\n它很亮。"', "一种灯具。\n它很亮。"),
        ("Abstract", '"A """"cold"""" lamp."', 'A "cold" lamp.'),
        ("Abstract", '"""Cold"" or ""hot"""', '"Cold" or "hot"'),
        ("Analyst summary", "It is a lamp that we should file under lighting for now.", ""),
    ],
)
def test_abstracts(read, header, cell, abstract):
    assert read(sheet(header, cell)).documents[0].abstract == abstract


def test_a_long_text_full_of_figures_is_pointed_out(read):
    recipe = "The alloy holds " + "copper 0.15-0.35 %, zinc 0.05-0.25 %, " * 5
    [warning] = read(sheet("Gist", f'"{recipe}"')).summary.warnings
    assert "--column 'abstract=Gist'" in warning


def test_tabs_without_quoting_and_with_it(read):
    plain = read('id\ttitle\n1\t"Cold lamp\n2\tLeg of 12"\n', "a.tsv")
    assert [each.title for each in plain.documents] == ['"Cold lamp', 'Leg of 12"']
    assert read('id\ttitle\n1\t"Cold\nlamp"\n', "a.tsv").documents[0].title == "Cold\nlamp"


def test_the_keys_of_flattened_json(read):
    [lamp] = read("patents__patent_number,patents__patent_title\n9900001,Lamp\n").documents
    assert (lamp.id, lamp.title) == ("9900001", "Lamp")


ROOFS, BINS = "All that keeps the rain out of a house", "Containers for waste and their lids"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "label,query\nRoofs,tile* OR <eave>\n",
            [Label("Roofs", "Roofs", query="tile* OR <eave>")],
        ),
        (
            "label,parent,description,query,patents,examples\nRoofs,,Of houses,tile,12,US9900001\n",
            [Label("Roofs", "Roofs", None, "Of houses", "tile")],
        ),
        ("Logic,Area\ntile*,Roofs\n", [Label("Roofs", "Roofs", query="tile*")]),
        ("Technology\nRoofs\nBins\n", [Label("Roofs", "Roofs"), Label("Bins", "Bins")]),
        (
            f"Sache;Erläuterung\nRoofs;{ROOFS}\nBins;{BINS}, or bags, or sacks\n",
            [
                Label("Roofs", "Roofs", None, ROOFS),
                Label("Bins", "Bins", None, f"{BINS}, or bags, or sacks"),
            ],
        ),
        (
            f"Roofs,{ROOFS}\nBins,{BINS}\n",
            [Label("Roofs", "Roofs", None, ROOFS), Label("Bins", "Bins", None, BINS)],
        ),
        (
            "Key,Field,Under\nT1,Roofs,\nT2,Tiles,T1\n",
            [Label("T1", "Roofs"), Label("T2", "Tiles", "T1")],
        ),
        (
            "Area,Detail,Logic\nRoofs,Tiles,tile AND clay\nRoofs,Eaves,eave*\n",
            [
                Label("Roofs > Tiles", "Tiles", "Roofs", query="tile AND clay"),
                Label("Roofs > Eaves", "Eaves", "Roofs", query="eave*"),
                Label("Roofs", "Roofs"),
            ],
        ),
    ],
)
def test_taxonomies(write, content, expected):
    assert list(read_taxonomy(write(content))) == expected


def test_a_first_row_that_could_be_a_label_is_not_dropped(write):
    with pytest.raises(InputError, match="'Roofs' could be a header or the first label"):
        read_taxonomy(write("Roofs\nBins\n"))


def test_groups_with_their_keywords():
    taxonomy = read_taxonomy(TAXONOMIES / "group_keywords.xlsx")
    assert {each.id: each.query for each in taxonomy} == {
        "Roofing": "gutter, tile, eave",
        "Cleaning": "bin, broom, mat",
    }


@pytest.mark.parametrize(("depth", "first"), [("subclass", "E04D"), ("group", "E04D13/00")])
def test_an_extract_of_a_classification_scheme(depth, first):
    taxonomy = read_taxonomy(TAXONOMIES / "jpo_scheme_dots.xlsx")
    assert [(each.id, each.parent) for each in taxonomy] == [
        ("E04D", None),
        ("E04D13/00", "E04D"),
        ("E04D13/04", "E04D13/00"),
        ("B65F", None),
    ]
    assert taxonomy["B65F"].name == "ごみの入れ物"
    settings = ReadSettings(labels_from_codes=depth)
    reading = read_file(str(TAXONOMIES / "documents_ja.csv"), settings, taxonomy)
    assert [each.labels for each in reading.documents] == [(first,), ("B65F",)]
