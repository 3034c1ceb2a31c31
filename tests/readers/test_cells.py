import pytest

from patsynth_readers.applicants import applicants_of
from patsynth_readers.claims import first_claim_of
from patsynth_readers.codes import codes_of
from patsynth_readers.numbers import family_of, id_of, parse_number
from patsynth_readers.prose import best_of, versions_of
from patsynth_readers.values import (
    items_of,
    year_of,
)


def abstract_of(cell):
    return best_of(versions_of(cell))


@pytest.mark.parametrize(
    ("parse", "cell", "expected"),
    [
        (codes_of, "A61B 5/00;;a61b5/00 (EP,US)\nC02F-009/14", ("A61B5/00", "C02F9/14")),
        (codes_of, "H05K0009002 | A61K2035/124", ("H05K9/002", "A61K2035/124")),
        (codes_of, "['A61B', 'A61B5']", ("A61B", "A61B5/00")),
        (codes_of, "426/231", ()),
        (id_of, "EP9900001A1 \nEP9900001B1", "EP9900001A1"),
        (id_of, "US 9,900,001 B2, EP9900001A1", "US 9,900,001 B2"),
        (id_of, "9.900001E+06", "9900001"),
        (id_of, "9900001.0", "9900001"),
        (family_of, "44,000,001", "44000001"),
        (family_of, -1, ""),
        (items_of, "['a, b', \"c's\"]", ("a, b", "c's")),
        (items_of, "['a' 'b']", ("a", "b")),
        (items_of, "a ;; b | a\n-", ("a", "b")),
        (items_of, "[]", ()),
        (applicants_of, "SEAT WORKS [FR] \nDESK CO (DESK-Non-standard)", ("SEAT WORKS", "DESK CO")),
        (abstract_of, "No abstract found. Please consult others.", ""),
        (first_claim_of, "We claim: 1. A leg of 1.2 m. 2. The leg.", "1. A leg of 1.2 m."),
        (first_claim_of, "1. A leg as in FIG. 2. It folds.", "1. A leg as in FIG. 2. It folds."),
        (first_claim_of, ["A leg.", "The leg of claim 1, bent."], "A leg."),
        (first_claim_of, 12, ""),
        (
            first_claim_of,
            "1. A way:\n1) heat;\n2) cool.\n2. More.",
            "1. A way:\n1) heat;\n2) cool.",
        ),
        (first_claim_of, "1.-9. (Cancelled) 10. (New) A leg. 12. A foot.", "10. A leg."),
        (first_claim_of, "A leg that folds. The leg of claim 1, bent.", "A leg that folds."),
        (first_claim_of, "1.一种椅。2.根据权利要求1所述的椅。", "1.一种椅。"),
        (first_claim_of, "[청구항1]삭제[청구항2]의자.[청구항3]삭제", "의자."),
        (first_claim_of, ["1. (canceled)", "2. A leg:", "a foot.", "A hat."], "2. A leg:\na foot."),
        (first_claim_of, "1-20. (canceled)", ""),
        (abstract_of, "<p>CO<sub>2</sub> &amp;amp; H&#178;</p><br>R&D", "CO2 & H²\nR&D"),
        (abstract_of, "&lt;p&gt;It folds.&lt;/p&gt;", "It folds."),
        (abstract_of, "If a<b and c>d, cut along <100>.", "If a<b and c>d, cut along <100>."),
        (abstract_of, "(57) [Summary] It holds H<SUB>2</ SUB>.", "It holds H2."),
        (abstract_of, "ABSTRACT: It folds.", "It folds."),
        *((abstract_of, cell, "") for cell in ("NA", "<NA>", "Not available.", "(none)", "\\N")),
        (applicants_of, "AT&amp;T Corp.; Varga, Ilka", ("AT&T Corp.", "Varga, Ilka")),
        (applicants_of, "Varga; Ilka M. et al.", ("Varga, Ilka M.",)),
        (applicants_of, "Brisk; Wenlo", ("Brisk", "Wenlo")),
        (applicants_of, "Olbrecht, Runa, 12345 Talhausen, DE", ("Olbrecht, Runa",)),
        (
            applicants_of,
            "Fjordvik AB, Lund, SE|BRISK INC,Austin,TX,US",
            ("Fjordvik AB", "BRISK INC"),
        ),
        (
            applicants_of,
            "Wenlo Co., Ltd., Ardith GmbH & Co. KG",
            ("Wenlo Co., Ltd.", "Ardith GmbH & Co. KG"),
        ),
        (
            applicants_of,
            "University of Telmark, North Campus",
            ("University of Telmark, North Campus",),
        ),
        (applicants_of, "가람(주)|Brisk Inc. (Austin, TX)", ("가람(주)", "Brisk Inc.")),
        (codes_of, "A61M514", ("A61M",)),
        *((year_of, cell, 2020) for cell in ("07.01.2020", 20200107, "20,200,107", 43837, 2020.0)),
        (year_of, "US2019000001-A1 07 Jan 2020", 2020),
        (year_of, "07/01/20", None),
    ],
)
def test_cells(parse, cell, expected):
    assert parse(cell) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("US9900001", "us 9,900,001 b2", "US-09900001-B1", "US_9900001_B2_20200107"),
        ("US 2020/0000001 A1", "US2020000001 (A1)", "US20200000001"),
        ("USD0990001S", "US D990,001"),
    ],
)
def test_spellings_of_one_number(spellings):
    assert len(set(map(parse_number, spellings))) == 1
