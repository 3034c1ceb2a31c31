import pytest

from patsynth.patents.table import PatentTable
from patsynth_core.documents import Document
from patsynth_readers.records import Record

LONG = "A pump moves a fluid through a hose by two gears that mesh inside a housing."


def record(id, relatives=(), **fields):
    return Record(0, Document(id=id, **fields), True, relatives=relatives)


@pytest.mark.parametrize(
    ("records", "families"),
    [
        ([record("US9000001", family="7"), record("EP3000001", family="7")], [0, 0]),
        ([record("US9000001", ("WO2020000001",)), record("EP3000001", ("WO2020000001",))], [0, 0]),
        ([record("US9000001", ("EP3000001",)), record("EP3000001")], [0, 0]),
        ([record("US9000001", abstract=LONG), record("EP3000001", abstract=LONG.upper())], [0, 0]),
        ([record(f"US900000{n}", abstract=LONG, family=str(n + 1)) for n in (0, 1)], [0, 1]),
        ([record(f"US900000{n}", title="Pump") for n in (0, 1)], [0, 1]),
        (
            [record(f"US900000{n}", title=f"Pump {n}", abstract="No abstract") for n in (0, 1)],
            [0, 1],
        ),
    ],
    ids=["id", "common relative", "listed", "abstract", "ids differ", "title", "stock phrase"],
)
def test_what_makes_a_family(records, families):
    table = PatentTable()
    for each in records:
        table.join([each])
    assert table.family.tolist() == families


def test_rows_and_keys_stay_as_the_table_grows():
    table = PatentTable()
    table.join([record("US9000001", title="Pump", abstract=LONG)])
    [key] = table.keys
    more = [record("EP3000001", title="Gear pump", abstract=LONG), record("US 9,000,001 B2")]
    assert table.join(more) == [1, 0]
    assert (table.keys[0], table.members(0)) == (key, [1, 0])
