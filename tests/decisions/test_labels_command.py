import shutil
from itertools import chain

import pytest

from projects import init, patsynth
from sheets import by_count, inputs, number, refused, sheet

FIRST = {
    1: "Flow > Pump",
    2: "Flow; Flow > Valve",
    3: "Sensor",
    4: "none",
    5: "Flow > Pump; Sensor",
}


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    test = sheet(folder / "test.csv", {11: "Flow; Flow > Valve", 12: "Sensor"})
    return init(folder / "project", documents=sheet(folder / "labelled.csv", FIRST), test=test)


@pytest.fixture
def project(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "project")


def labels(project, *arguments):
    return patsynth(project, "labels", *arguments).stdout


def unasked(project):
    found = inputs(project)
    patents = chain(*found.labelled, found.test)
    return {int(x.id[-2:]): set(x.unasked) for x in patents if x.unasked}


def test_the_list_shows_the_hierarchy_with_counts(project):
    assert [line.split(None, 1) for line in labels(project).splitlines()[1:5]] == [
        ["3", "Flow"],
        ["2", "Flow > Pump"],
        ["1", "Flow > Valve"],
        ["2", "Sensor"],
    ]
    assert "5 patents decided, 1 of them as having no label" in labels(project)


@pytest.mark.parametrize(
    ("edit", "changed", "tested"),
    [
        (
            ["rename", "Flow", "Fluid"],
            {1: "Fluid > Pump", 2: "Fluid;Fluid > Valve", 5: "Fluid > Pump;Sensor"},
            [("Fluid", "Fluid > Valve"), ("Sensor",)],
        ),
        (["merge", "Valve", "Sensor"], {2: "Sensor"}, [("Sensor",), ("Sensor",)]),
        (
            ["merge", "Flow", "Sensor"],
            {1: "Sensor > Pump", 2: "Sensor;Sensor > Valve", 5: "Sensor;Sensor > Pump"},
            [("Sensor", "Sensor > Valve"), ("Sensor",)],
        ),
        (["move", "Valve", "Sensor"], {2: "Sensor > Valve"}, [("Sensor > Valve",), ("Sensor",)]),
        (["move", "Valve", "--top"], {2: "Valve"}, [("Valve",), ("Sensor",)]),
        (
            ["drop", "Pump"],
            {1: "Flow", 5: "Flow;Sensor"},
            [("Flow", "Flow > Valve"), ("Sensor",)],
        ),
        (["drop", "Sensor"], {3: "", 5: "Flow > Pump"}, [("Flow", "Flow > Valve"), ()]),
        (["drop", "Flow"], {1: "Pump", 2: "Valve", 5: "Pump;Sensor"}, [("Valve",), ("Sensor",)]),
    ],
)
def test_decisions_and_the_test_file_follow_an_edit(project, edit, changed, tested):
    before = by_count(project)
    labels(project, *edit)
    assert by_count(project) == before | changed
    assert [each.labels for each in inputs(project).test] == tested
    assert unasked(project) == {}


def test_an_old_sheet_may_use_a_former_name(project):
    labels(project, "rename", "Sensor", "Probe")
    said = patsynth(project, "add", sheet(project.parent / "old.csv", {3: "Sensor", 6: "sensor"}))
    assert "1 new, 0 corrected, 0 withdrawn, 1 unchanged" in said.stdout
    assert by_count(project)[6] == "Probe"
    assert "means what is now 'Probe'" in refused(project, "labels", "add", "Sensor")
    labels(project, "rename", "Probe", "Sensor")
    assert by_count(project)[6] == "Sensor"


def test_older_decisions_are_no_answer_to_a_new_label_until_confirmed(project):
    assert "5 earlier decisions will not count as no" in labels(project, "add", "Hose")
    labels(project, "add", "Flow > Tap")
    both, top = {"Hose", "Flow > Tap"}, {"Hose"}
    assert unasked(project) == {1: both, 2: both, 3: top, 4: top, 5: both, 11: both, 12: top}
    patsynth(
        project, "add", sheet(project.parent / "more.csv", {1: "Hose", 3: "Sensor", 6: "Pump"})
    )
    assert set(unasked(project)) == {2, 4, 5, 11, 12}
    labels(project, "confirm", "Hose", "Tap")
    assert unasked(project) == {}
    assert number(6) in {each.id for each in inputs(project).labelled[1]}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (["rename", "Sensr", "Probe"], "Did you mean 'Sensor'"),
        (["rename", "Pump", "valve"], "labels merge"),
        (["add", "a; b"], "separate labels"),
        (["add", "None"], "is an answer"),
        (["move", "Flow", "Pump"], "below it"),
        (["merge", "Flow", "Pump"], "label above it"),
    ],
)
def test_a_wrong_edit_changes_nothing(project, edit, message):
    assert message in refused(project, "labels", *edit)
