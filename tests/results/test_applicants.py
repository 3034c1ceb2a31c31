from collections import Counter

import pytest

from patsynth.project import Project
from patsynth.results.applicant_aliases import AliasSheet
from patsynth.results.applicant_names import join_spellings, propose_groups
from patsynth_core.errors import InputError
from sheets import read_table


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("PANASONIC CORP", "Panasonic Corp.", True),
        ("Nestlé S.A.", "NESTLE SA", True),
        ("TOYOTA JIDOSHA KABUSHIKI KAISHA", "Toyota Jidosha K.K.", True),
        ("UNIV TSINGHUA", "Tsinghua University", True),
        ("UNIV CALIFORNIA", "The University of California", True),
        ("BOSCH GMBH ROBERT", "Robert Bosch GmbH", True),
        ("BRUECK GMBH & CO KG", "Brück GmbH", True),
        ("Skoda Auto a. s.", "ŠKODA AUTO", True),
        ("Linet, spol. s r.o.", "LINET SRO", True),
        ("Łączpol Sp. z o.o.", "LACZPOL SPOLKA Z OGRANICZONA ODPOWIEDZIALNOSCIA", True),
        ("华为技术有限公司 HUAWEI TECH CO LTD", "Huawei Technologies Co., Ltd.", True),
        ("Huawei (华为技术有限公司)", "华为技术有限公司", True),
        ("삼성전자 주식회사", "삼성전자(주)", True),
        ("Merck & Co., Inc.", "Merck KGaA", False),
        ("Olympus Corp", "Olympus Optical Co", False),
        ("Washington University", "University of Washington", False),
        ("Xue Lin", "Xu Lin", False),
        ("Li Fa", "Li Ba", False),
        ("NTN 株式会社", "NOK 株式会社", False),
        ("Ann Lee Jr", "Ann Lee", False),
    ],
)
def test_only_what_is_certain_is_joined(one, other, same):
    assert (join_spellings([one, other])[other] == one) == same


def test_groups_are_proposed_by_their_beginnings_and_by_shared_cells():
    cells = Counter({("AIRBUS", "空中客车运营有限公司"): 3, ("Ann Lee", "北京大学"): 1})
    names = ["赛峰集团", "赛峰着陆系统", "北京交通大学", "Safran Nacelles SAS", "SAFRAN SEATS SA"]
    names += ["General Motors LLC", "General Electric Co", "Smith John", "Smith Ann"]
    names += [name for cell in cells for name in cell]
    assert propose_groups({name: name for name in names}, cells) == {
        "赛峰着陆系统": "赛峰集团",
        "Safran Nacelles SAS": "SAFRAN SEATS SA",
        "空中客车运营有限公司": "AIRBUS",
    }


def test_the_sheet_grows_and_keeps_what_a_person_typed(tmp_path, capsys):
    (tmp_path / "params.yaml").touch()
    path = tmp_path / "applicant_aliases.csv"
    path.write_text("Spelling;Applicant;Why\nSnecma;Safran;renamed\nSnekma;Safran;\nLater;;ask\n")

    def join(*names):
        return AliasSheet(Project(tmp_path)).join((name,) for name in names)

    assert join("SNECMA SA", "SNECMA SA", "Safran Nacelles", "=Safran") == {
        "SNECMA SA": "Safran",
        "Safran Nacelles": "Safran Nacelles",
        "=Safran": "Safran",
    }
    assert "no applicant of this file is 'Snekma'." in capsys.readouterr().err
    rows = [list(row.values()) for row in read_table(path)]
    assert [row[:3] for row in rows[:3]] == [
        ["Snecma", "Safran", "renamed"],
        ["Snekma", "Safran", ""],
        ["Later", "", "ask"],
    ]
    assert ["SNECMA SA", "Safran", "", "2", "", ""] in rows
    assert ["Safran Nacelles", "Safran Nacelles", "", "1", "Safran", ""] in rows

    path.write_bytes(path.read_bytes().replace(b",1,Safran,", b",1,Safran,yes"))
    assert join("SAFRAN NACELLES SAS", "Thales")["SAFRAN NACELLES SAS"] == "Safran"
    assert len(read_table(path)) == len(rows) + 2
    path.write_bytes(path.read_bytes().replace(b",yes", b",Safran"))
    with pytest.raises(InputError, match="Type yes or no"):
        join("Thales")
