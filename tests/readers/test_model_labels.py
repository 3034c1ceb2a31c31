import pytest

import toy
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_readers.model_labels import read_model_labels
from patsynth_readers.settings import ReadSettings

KNOWN = [Document(id=f"US100000{number}", title=f"Patent {number}") for number in range(4)]


def read(tmp_path, text):
    (tmp_path / "model.csv").write_text(text)
    patents, warnings = read_model_labels(
        str(tmp_path / "model.csv"), ReadSettings(), toy.TAXONOMY, KNOWN
    )
    return {each.title[-1]: each.labels for each in patents}, " ".join(warnings)


def test_rows_find_their_patents_by_number_in_any_spelling(tmp_path):
    found, warnings = read(
        tmp_path, "ID;Labels\nUS 1,000,000 B2;Ear\nUS1000001;cane\nUS1000001;ear\nUS7;ear"
    )
    assert found == {"0": ("ear",), "1": ("move", "cane", "ear")}
    assert "1 row with no text" in warnings


def test_strays_are_left_out_and_a_blank_is_no_answer_where_none_is_spelled_out(tmp_path):
    text = "id,labels\nUS1000000,ear;rockets\nUS1000001,rockets\nUS1000002,\nUS1000003,"
    found, warnings = read(tmp_path, text)
    assert found == {"0": ("ear",), "2": (), "3": ()}
    assert "'rockets'" in warnings
    assert read(tmp_path, f"{text}none")[0] == {"0": ("ear",), "3": ()}


def test_a_file_for_another_taxonomy_is_refused(tmp_path):
    with pytest.raises(InputError, match="no label of the taxonomy, only 'rockets'"):
        read(tmp_path, "id,labels\nUS1000000,rockets")
