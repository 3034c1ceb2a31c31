"""Random work on a project, against a dictionary that does the same."""

import random
from contextlib import chdir, suppress

import pytest

from decisions.sheets import by_count, sheet
from patsynth import project as paths
from patsynth.project.decisions import adding, copies, log
from patsynth.project.decisions.editing import Editor
from patsynth.project.decisions.recording import recording
from patsynth_readers.settings import ReadSettings
from projects import init

STEPS = 14


class KilledError(BaseException):
    pass


def cut_short(entries, rng, real=log.append):
    start = paths.LOG.stat().st_size
    real(entries)
    with paths.LOG.open("r+b") as file:
        file.truncate(rng.randrange(start, paths.LOG.stat().st_size - 1))
    raise KilledError


def die(*_):
    raise KilledError


def edit(method, *arguments):
    with recording() as recorder:
        list(getattr(Editor(recorder), method)(*arguments))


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
    options = {"unlabelled": False, "withdraw": withdraw}
    return lambda: adding.add_file(str(file), ReadSettings(), **options), after


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
def test_any_sequence_leaves_the_labels_of_a_simple_model(tmp_path, seed):
    rng = random.Random(seed)
    model = {0: {"Pump"}, 1: {"Valve"}, 2: {"Hose", "Pump"}, 3: {"Tap"}}
    first = sheet(tmp_path / "a.csv", {n: ";".join(sorted(own)) for n, own in model.items()})
    project = init(tmp_path / "project", "--preset", "instant", documents=first)
    kills = [
        (log, "append", lambda entries: cut_short(entries, rng), False),
        (log, "append", die, False),
        (copies, "leave_witness", die, True),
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
