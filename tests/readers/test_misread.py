"""Invented files in the layouts of real services, each with a quirk that expected.json names."""

import json
from pathlib import Path

import pytest

from patsynth_readers import read_file, read_taxonomy, stream_rows
from patsynth_readers.settings import ReadSettings

FILES = Path(__file__).parent / "misread"
CASES = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
CHECKS = {
    "title_starts": lambda document, text: document.title.startswith(text),
    "abstract_starts": lambda document, text: document.abstract.startswith(text),
    "has_abstract": lambda document, has: bool(document.abstract) == has,
    "claim_has": lambda document, text: text in document.claim,
    "claim_starts": lambda document, text: document.claim.startswith(text),
    "year": lambda each, year: (each.publication_year or each.filing_year or each.year) == year,
    "claim_lacks": lambda document, text: text not in document.claim,
}


def documents_of(name):
    return read_file(str(FILES / name), ReadSettings()).documents


@pytest.mark.parametrize("name", CASES)
def test_the_first_record_and_the_count(name):
    documents = documents_of(name)
    assert len(documents) == CASES[name]["records"]
    for field, value in ({"labels": []} | CASES[name]["first"]).items():
        if field in CHECKS:
            assert CHECKS[field](documents[0], value), (field, documents[0])
        else:
            assert getattr(documents[0], field) == (tuple(value) if type(value) is list else value)
    streamed = stream_rows(str(FILES / name), ReadSettings())
    assert list({(row.document.id, row.document.text): None for row in streamed}) == [
        (each.id, each.text) for each in documents
    ]


@pytest.mark.parametrize(
    ("name", "row", "field", "value"),
    [
        ("patentscope_html_abstracts.xls", 3, "id", "DK1990003"),
        ("jplatpat.csv", 2, "id", "特許7990003"),
        ("jplatpat.csv", 1, "applicants", ("山波園芸株式会社", "株式会社ツキノワ")),
        ("kipris_border_colour.xlsx", 1, "applicants", ("누리생활 주식회사", "오가온")),
        ("cancelled_claims.csv", 1, "claim", "2. A wedge comprising a ribbed sole."),
        ("orbit_fampat.csv", 0, "claim", "1. A bucket comprising a double wall and a teat."),
        ("wipo_ipc_three_digit_groups.csv", 2, "codes", ("A61K31/7072", "A61P31/12")),
        ("depatisnet_language_tags.csv", 1, "title", "Handfeger mit Klappgriff"),
        (
            "wipo_merged_header_ticks.xls",
            2,
            "labels",
            ("Power source > Stored energy > Using a capacitor", "Weather sealing"),
        ),
    ],
)
def test_later_records(name, row, field, value):
    assert getattr(documents_of(name)[row], field) == value


def test_listed_members_are_one_family():
    first, second, third = documents_of("lens_family_members.csv")
    assert first.family == second.family != third.family


@pytest.mark.parametrize("name", ["levels_numbered.csv", "levels_third_dropped.csv"])
def test_a_taxonomy_with_a_column_for_each_level(name):
    taxonomy = read_taxonomy(FILES / "taxonomy" / name)
    shears, _ = read_file(
        str(FILES / "taxonomy" / "documents.csv"), ReadSettings(), taxonomy
    ).documents
    [label] = (taxonomy[each] for each in shears.labels)
    parent = taxonomy[label.parent]
    assert (label.name, parent.name, parent.parent) == ("Shears", "Cutting", "Garden")
