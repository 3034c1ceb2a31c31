import pytest

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers import limits, read_synthetic, read_taxonomy, stream_rows
from patsynth_readers.settings import ReadSettings

TAXONOMY = Taxonomy(
    [
        Label("A47C", "Chairs, sofas; beds"),
        Label("A47C4", "Folding", "A47C"),
        Label("A47B", "Tables"),
        Label("A47B3", "Folding", "A47B"),
    ]
)


def table(*cells):
    return "id,title,labels\n" + "".join(f'{n},T{n},"{cell}"\n' for n, cell in enumerate(cells))


def labels(reading):
    return [document.labels for document in reading.documents]


def test_labels_match_by_id_name_or_path(read):
    cells = ["a47c4", "TABLES ,chairs,sofas; beds", "Tables>folding", "['A47B > A47B3', 'A47C']"]
    assert labels(read(table(*cells), taxonomy=TAXONOMY)) == [
        ("A47C4",),
        ("A47B", "A47C"),
        ("A47B3",),
        ("A47B3", "A47C"),
    ]


def test_two_labels_are_not_taken_for_a_third_that_joins_their_names(read):
    taxonomy = Taxonomy([Label("a", "Oil"), Label("b", "Gas"), Label("c", "Oil, gas")])
    assert labels(read(table("Oil; Gas", "Oil, gas"), taxonomy=taxonomy)) == [("a", "b"), ("c",)]


def test_all_unknown_labels_are_refused_at_once(read):
    with pytest.raises(InputError) as error:
        read(table("Tabels", "Folding", "Lamps"), taxonomy=TAXONOMY)
    error.match("line 2: 'Tabels' is not a label of the taxonomy. Did you mean 'Tables'")
    error.match("line 3: 'Folding' is the name of several labels. Write one of 'A47C4', 'A47B3'")
    error.match("line 4: 'Lamps' is not a label of the taxonomy.\n")


def test_a_taxonomy_is_derived_from_paths(inputs):
    found = inputs(table("seats>Folding", "Seats > Folding", "Seats | Power > 5 kW"))
    assert list(found.taxonomy) == [
        Label("Power > 5 kW", "Power > 5 kW"),
        Label("Seats", "Seats"),
        Label("Seats > Folding", "Folding", "Seats"),
    ]
    assert found.labelled[0][0].labels == ("Seats > Folding",)


def test_a_likely_slip_is_reported_without_a_taxonomy(read):
    reading = read(table("Braking", "Braking", "Brakng", "Sensor type 1", "Sensor type 2"))
    [warning] = reading.summary.warnings
    assert "'Brakng' looks like 'Braking'" in warning


@pytest.mark.parametrize(
    ("cells", "first", "doubt"),
    [
        (["Oil, Gas", "Gas"], ("Oil", "Gas"), None),
        (["Oil, Gas", "Gas; Oil"], ("Oil", "Gas"), None),
        (["Oil, Gas", "Gas, Coal"], ("Oil", "Gas"), "to separate labels"),
        (["Oil, gas and coal", "Wind"], ("Oil, gas and coal",), "as part of the name"),
        (["Pumps, rotary", "Pumps; Wind"], ("Pumps, rotary",), "as part of the name"),
    ],
)
def test_commas_without_a_taxonomy(read, cells, first, doubt):
    reading = read(table(*cells))
    assert labels(reading)[0] == first
    assert [doubt in warning for warning in reading.summary.warnings] == [True] * bool(doubt)


def test_tick_columns(read):
    content = (
        "id,title,Has Full Text,Seats,Legs,Inventors,Comment\n"
        "1,Chair,yes,X ,1,1,x\n2,Desk,yes,no,TRUE,3,\n3,Lamp,yes,,0,1,\nTotal,,,1,2,,\n"
    )
    assert labels(read(content)) == [("Seats", "Legs"), ("Legs",), ()]
    assert labels(read(content, columns={"labels": "Comment,Seats"}))[0] == ("Comment", "Seats")


def test_a_doubtful_tick_is_refused_except_in_a_stream(read, write):
    content = "title,Seats\nChair,x\nSofa,x\nDesk,maybe\n"
    with pytest.raises(InputError, match="line 4, column 'Seats': 'maybe' is neither"):
        read(content)
    assert len(list(stream_rows(write(content), ReadSettings()))) == 3


def test_tick_columns_outside_the_taxonomy_are_reported(read):
    reading = read("title,Tables,Urgent\nDesk,x,x\n", taxonomy=TAXONOMY)
    assert labels(reading) == [("A47B",)]
    assert "ticks under 'Urgent' were not read" in reading.summary.warnings[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,title,label\n1,Chair,A\n2,Desk,B\n1,Chair,B\n1,,A\n", ("A", "B")),
        ("id,title,label\n1,Chair,A\n,,B\n2,Desk,C\n", ("A", "B")),
        ("title,label\nChair,A\nChair,B\n", ("A", "B")),
        ("title,Label 1,Label 2,Tags\nChair,A,B,C\n", ("A", "B")),
        ("title,Category,Subcategory\nChair,A,B;C\n", ("A > B", "A > C")),
    ],
)
def test_labels_over_several_rows_or_columns(read, content, expected):
    assert labels(read(content))[0] == expected


def test_label_vectors_without_names_are_refused(read):
    with pytest.raises(InputError, match="list of 0 and 1"):
        read(table("[0, 1, 0]"))


def test_labels_from_codes(read):
    content = "title,cpc\nChair,A47C 4/04; A47C 4/28; A47B 9/00; F16M 11/00\n"
    assert labels(read(content, labels_from_codes="subclass")) == [("A47C", "A47B", "F16M")]
    within = read(content, taxonomy=TAXONOMY, labels_from_codes="group")
    assert labels(within) == [("A47C4", "A47B")]
    with pytest.raises(InputError, match="--column codes=HEADER"):
        read("title\nChair\n", labels_from_codes="group")


def test_limits_on_labels(read):
    with pytest.raises(InputError, match=f"line {limits.MAX_LABELS + 2}: more labels than"):
        read(table(*range(limits.MAX_LABELS + 50)))
    with pytest.raises(InputError, match="line 2: a label is over the limit"):
        read(table("a>" * limits.MAX_LABEL_CHARACTERS))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "My labels\nLabel;Name;Parent;Description\nb;Stools;SEATS;No back\n\na;Seats;;\n",
            [Label("b", "Stools", "a", "No back"), Label("a", "Seats")],
        ),
        (
            "id,label,parent\n1,Seats,\n2,Stools,1\n",
            [Label("1", "Seats"), Label("2", "Stools", "1")],
        ),
        ("label\nA>B\n", [Label("A > B", "B", "A"), Label("A", "A")]),
        ("category,subcategory\nA,\nA,B\n", [Label("A", "A"), Label("A > B", "B", "A")]),
    ],
)
def test_taxonomy_files(write, content, expected):
    assert list(read_taxonomy(write(content))) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "lists no labels"),
        ("a,Seats,\nA,Legs,\n", "line 3: the label 'A' is listed twice"),
        ("seats,,\nb,Stools,seets\n", "line 3: the parent 'seets'.*Did you mean 'seats'"),
        ("a,Seats,b\nb,Stools,a\n", "its own ancestor"),
        (",Seats,\n", "line 2: the label is empty"),
    ],
)
def test_faulty_taxonomy_files(write, rows, message):
    with pytest.raises(InputError, match=f"labels.csv.*{message}"):
        read_taxonomy(write(f"label,name,parent\n{rows}", "labels.csv"))


def test_a_supplied_corpus_keeps_every_row(write):
    path = write("id,title,labels,strategy,source_ids\ns,Desk,Tables,paraphrase,a;b\ns,,A47C,,\n")
    first, second = read_synthetic(path, ReadSettings(columns={"title": "Other"}), TAXONOMY)
    assert (first.id, first.labels, first.source_ids) == ("s", ("A47B",), ("a", "b"))
    assert (first.generator, first.strategy) == ("supplied", "paraphrase")
    assert (second.id, second.text, second.strategy) == ("s#2", "", "supplied")
