"""Random work on a project, against a dictionary that does the same."""

import random
from contextlib import chdir, suppress

import pytest

from patsynth.decisions import log
from patsynth.decisions.access import recording
from patsynth.decisions.import_rules import ImportOptions
from patsynth.decisions.imports import add_file
from patsynth.decisions.label_editor import LabelEditor
from patsynth.project import Project, input_files
from patsynth_readers.settings import ReadSettings
from projects import init
from sheets import by_count, sheet

STEPS = 14


class KilledError(BaseException):
    pass


def cut_short(path, lines, rng, real=log.append):
    real(path, lines[: rng.randrange(max(1, lines.find(b"\n")))])
    raise KilledError


def die(*_):
    raise KilledError


def edit(method, *arguments):
    with recording(Project(".")) as recorder:
        list(getattr(LabelEditor(recorder), method)(*arguments))


def next_step(rng, model, number, folder):
    """Something to do, and the labels that it should leave."""
    used = sorted(set().union(*model.values()))
    kind = rng.choice(["add", "add", "correct", "withdraw", "rename", "merge"])
    if kind == "rename" or (kind == "merge" and len(used) > 2):
        old, new = rng.sample(used, 2) if kind == "merge" else (rng.choice(used), f"Name{number}")
        after = {n: {new if each == old else each for each in own} for n, own in model.items()}
        return lambda: edit(kind, [old] if kind == "merge" else old, new), after
    # The first patent keeps its label, so that there is something to train on.
    known = sorted(set(model) - {0})
    some = rng.sample(known if known and kind != "add" else range(1, 30), 1 + (len(known) > 2))
    given = {n: set(rng.sample([*used, f"New{number}"], rng.randint(0, 2))) for n in some}
    cells = {n: "; ".join(sorted(own)) or "none" for n, own in given.items()}
    after = model | given
    if withdraw := kind == "withdraw" and set(some) <= set(known):
        cells, after = dict.fromkeys(some, ""), {n: model[n] for n in model if n not in some}
    file = sheet(folder / rng.choice(["a.csv", "b.csv", "c.xlsx"]), cells)
    options = ImportOptions(by="ann", withdraw=withdraw, overwrite=True)
    return lambda: add_file(Project("."), str(file), ReadSettings(), options), after


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
def test_any_sequence_leaves_the_labels_of_a_simple_model(tmp_path, seed):
    rng = random.Random(seed)
    model = {0: {"Pump"}, 1: {"Valve"}, 2: {"Hose", "Pump"}, 3: {"Tap"}}
    first = sheet(tmp_path / "a.csv", {n: ";".join(sorted(own)) for n, own in model.items()})
    project = init(tmp_path / "project", "--preset", "instant", documents=first)
    kills = [
        (log, "append", lambda *written: cut_short(*written, rng), False),
        (log, "append", die, False),
        (input_files, "leave_witness", die, True),
    ]
    for number in range(STEPS):
        step, after = next_step(rng, model, number, tmp_path)
        with chdir(project), pytest.MonkeyPatch.context() as patch, suppress(KilledError):
            is_done = True
            if rng.random() < 0.3:
                *target, is_done = rng.choice(kills)
                patch.setattr(*target)
            step()
        model = after if is_done else model
        assert by_count(project) == {n: ";".join(sorted(own)) for n, own in model.items()}
