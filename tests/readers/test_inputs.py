import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_readers.merging import PatentIndex
from patsynth_readers.records import Record

HEADER = "id,title,abstract,labels\n"


def ids(documents):
    return [document.id for document in documents]


def test_two_spellings_are_one_document_with_the_fullest_text(inputs):
    found = inputs(
        HEADER + 'US9900001,Chair,,A\n"US 9,900,001 B2",Folding chair,,B\n',
        unlabelled=[HEADER + "US-9900001-B1,Chair,It folds.,C\n"],
    )
    merged = Document(
        id="US9900001", title="Folding chair", abstract="It folds.", labels=("A", "B"), office="US"
    )
    assert (found.labelled, found.unlabelled) == ([[merged]], [])
    assert "  2 rows: 1 document, 1 duplicate merged" in found.files[0].lines()
    assert found.files[1].elsewhere == {found.files[0].source: 1}


def test_test_beats_validation_beats_documents(inputs):
    rows = [f"EP990000{n},Seat {n},," for n in range(3)]
    found = inputs(
        HEADER + "A\n".join([*rows, ""]),
        validation=HEADER + "B\n".join([*rows[:2], ""]),
        test=HEADER + f"{rows[0]}C\n",
    )
    kept = [*found.test, *found.validation, *found.labelled[0]]
    assert [(each.id[-1], *each.labels) for each in kept] == [("0", "C"), ("1", "B"), ("2", "A")]
    assert [file.elsewhere.total() for file in found.files] == [2, 1, 0]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("1,Chair,", "1,Desk,", 2),
        ("1,Chair,It folds.", "1,Chair,It rocks.", 2),
        ("ID1001,Chair,", "ID1001,Desk,", 2),
        ("1,Chair,", "1,CHAIR,", 1),
        ("09900001,Chair,", "US9900001B2,Chair,It folds.", 1),
        ("9900001,Chair,", "US9900001B2,Desk,", 2),
        ("US9900001,Chair,", "EP9900001,Chair,", 2),
        ("JP9900001U,Chair,", "JP9900001B2,Desk,", 2),
        (",Chair,It folds.", "US9900001,Chair,It folds.", 1),
        ("US9900002,Chair,It folds.", "US9900001,Chair,It folds.", 2),
    ],
)
def test_which_rows_are_one_patent(inputs, first, second, count):
    found = inputs(f"{HEADER}{first},A\n", unlabelled=[f"{HEADER}{second},\n"])
    assert len(set(ids(found.labelled[0] + found.unlabelled))) == count


@pytest.mark.parametrize("labels", ["number,label\nUS9900001,A\n", "number,A\nUS9900001,x\n"])
def test_a_sheet_of_numbers_and_labels_takes_its_text_from_the_export(inputs, labels):
    found = inputs(labels, unlabelled=["id,title\nUS9900001B2,Chair\nUS9900002B2,Desk\n"])
    assert found.labelled == [[Document(id="US9900001", title="Chair", labels=("A",), office="US")]]


def test_unlabelled_rows_are_the_pool_or_negatives(inputs):
    content = HEADER + "1,Chair,,A\n2,Desk,,\n"
    assert ids(inputs(content).unlabelled) == ["2"]
    found = inputs(content, settings={"unlabelled_rows": "negatives"})
    assert (ids(found.labelled[0]), found.unlabelled) == (["1", "2"], [])


def test_a_patent_labelled_later_belongs_to_the_later_file(inputs):
    found = inputs(HEADER + "1,Chair,,A\n2,Desk,,\n", HEADER + "2,Desk,,B\n")
    assert ([ids(file) for file in found.labelled], found.unlabelled) == ([["1"], ["2"]], [])


def test_a_named_column_need_be_in_one_file_only(inputs):
    found = inputs(
        "Heading,labels\nChair,A\n",
        unlabelled=["title\nDesk\n"],
        settings={"columns": {"title": "Heading"}},
    )
    assert [found.labelled[0][0].title, found.unlabelled[0].title] == ["Chair", "Desk"]


def test_documents_without_labels_are_refused(inputs):
    with pytest.raises(InputError, match=r"(?s)not used: 'Field'.*--column labels=HEADER"):
        inputs("title,Field\nChair,Seats\n")


def test_warnings(inputs):
    bengali = "চার পায়ের একটি চেয়ার ভাঁজ করে দেয়ালে ঝুলিয়ে রাখা যায় এবং এটি খুব হালকা।"
    found = inputs(
        HEADER + "1,Pizza pan,,A\n2,Desk,,A\n3,Lamp,,B\n4,,,B\n",
        labels="label\nA\nB\nC\n",
        test=HEADER + "US9900001,Sofa,It is soft.,A\nUS9900002,Bed,It is flat.,\n",
        unlabelled=[f"title,abstract\nচেয়ার,{bengali}\nStuhl mit Lehne,Er ist sehr leicht.\n"],
    )
    expected = [
        "test.csv: 1 patent without labels will be scored",
        "documents0.csv: 3 of 3 patents have titles only",
        "documents0.csv, line 5 has no text, and was left out (1 such row)",
        "50% of the patents are in a language that the default embedders do not know (bn)",
        "only one example to learn from: 'B'",
        "no example to learn from: 'C'",
    ]
    for part, warning in zip(expected, found.warnings, strict=True):
        assert part in warning


ROWS = st.lists(
    st.tuples(
        st.sampled_from(["", "1", "2", "1#2", "US9900001", "us 9900001 b2", "9900001"]),
        st.sampled_from(["", "Chair", "Desk"]),
        st.sampled_from(["", "It folds."]),
        st.sampled_from(["", "A", "B"]),
    ).map(lambda cells: ",".join(cells) + "\n"),
    max_size=6,
)


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(ROWS, ROWS, ROWS)
def test_every_row_is_counted_once_and_ids_are_unique(inputs, first, test, pool):
    first, test = ["EP9900008,Sofa,,A\n", *first], ["EP9900009,Bed,,A\n", *test]
    found = inputs(
        HEADER + "".join(first), test=HEADER + "".join(test), unlabelled=[HEADER + "".join(pool)]
    )
    for file, rows in zip(found.files, (first, test, pool), strict=True):
        dropped = file.duplicates + file.elsewhere.total() + file.without_text + file.skipped
        assert file.documents + dropped == file.rows == len(rows)
    kept = ids(found.labelled[0] + found.test + found.unlabelled)
    assert len(kept) == len(set(kept)) == sum(file.documents for file in found.files)


def test_a_patent_is_found_among_merged_ones():
    rows = [("US9900001", "Desk", True), ("2", "Lamp", False), ("3", "Lamp", False)]
    records = [Record(0, Document(id=id, title=title), has_id) for id, title, has_id in rows]
    index = PatentIndex()
    assert index.add(records, "documents") == [0, 1, 2]
    assert index.find(Record(0, Document(id="US 9,900,001 B2"), True)) == 0
    assert index.find(Record(0, Document(id="3", title="LAMP"), False)) == 2
    assert index.find(Record(0, Document(id="US9900002", title="Desk"), True)) is None
