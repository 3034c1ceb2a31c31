import pytest

from patsynth.project.outputs import safe_output
from patsynth_core.errors import InputError


def write(path, text, meanwhile=lambda: None):
    with safe_output(path) as draft:
        draft.write_text(text)
        meanwhile()


def test_an_untouched_output_is_replaced_and_an_edited_one_is_not(tmp_path):
    path = tmp_path / "sorted.csv"
    write(path, "first")
    write(path, "second")
    assert path.read_text() == "second"
    path.write_text("first")
    with pytest.raises(InputError, match="was edited"):
        write(path, "third")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]


def test_a_file_of_the_users_is_left_alone_unless_it_is_empty(tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text("mine")
    with pytest.raises(InputError, match="no record of writing"):
        write(path, "ours")
    assert path.read_text() == "mine"
    path.write_text("")
    write(path, "ours")
    assert path.read_text() == "ours"


def test_a_file_saved_while_the_work_runs_is_left_alone(tmp_path):
    path = tmp_path / "review.csv"
    write(path, "first")
    with pytest.raises(InputError, match="was edited"):
        write(path, "second", meanwhile=lambda: path.write_text("typed"))
    assert path.read_text() == "typed"
