import os

import openpyxl
import pytest

from patsynth.project.sheets import write_xlsx
from patsynth_core.files import write_text


def test_characters_that_xml_forbids_become_spaces(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", ["note"], [["a\x07b\ud83dc\uffffd"]])
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value == "a b c d"


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_named_as_the_cause(tmp_path):
    tmp_path.chmod(0o555)
    with pytest.raises(PermissionError, match=r"a\.csv cannot be written.*read-only"):
        write_text(tmp_path / "a.csv", "")
