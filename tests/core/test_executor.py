import numpy as np
import pytest

from patsynth_core.errors import TrainingError
from patsynth_core.executor import finished_cell, map_cells
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Work
from patsynth_core.memo import Memo
from workers import Squares

SERIAL, PROCESSES = ExecutorSettings(), ExecutorSettings(kind="processes", workers=2)


def run(folder, function, numbers, executor):
    memo = Memo(folder / "memo")
    cells = [(str(each), Work(f"square of {each}", function, each)) for each in numbers]
    map_cells(cells, total=len(cells), executor=executor, memo=memo, title="Squares")
    return [int(finished_cell(key, memo)["value"]) for key, _ in cells]


def test_an_interrupted_grid_resumes_and_a_wider_one_pays_for_new_cells(tmp_path):
    computed = []

    def square(cell):
        if cell == 2 and computed == [0, 1]:
            computed.append("interrupted")
            raise KeyboardInterrupt
        computed.append(cell)
        return {"value": np.array(cell**2)}

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, square, range(3), SERIAL)
    assert run(tmp_path, square, [0, 1, 2, 3, 3], SERIAL) == [0, 1, 4, 9, 9]
    assert computed == [0, 1, "interrupted", 2, 3]


@pytest.mark.parametrize("executor", [SERIAL, PROCESSES], ids=["serial", "processes"])
def test_a_failed_cell_is_named_and_the_finished_ones_are_kept(tmp_path, executor):
    with pytest.raises(TrainingError, match=r"`square of 3` failed\. Three is unlucky"):
        run(tmp_path, Squares(fails_on=3), range(4), executor)
    assert run(tmp_path, pytest.fail, range(3), SERIAL) == [0, 1, 4]


def test_the_cell_of_a_killed_worker_is_done_again(tmp_path, capsys):
    function = Squares(dies_on=2, grave=tmp_path / "died")
    assert run(tmp_path, function, range(5), PROCESSES) == [0, 1, 4, 9, 16]
    assert "A worker died on `square of 2`" in capsys.readouterr().err


def test_a_cell_that_kills_every_worker_is_given_up(tmp_path):
    with pytest.raises(TrainingError, match=r"`square of 1` failed\. Its worker died each time"):
        run(tmp_path, Squares(dies_on=1), range(2), PROCESSES)
