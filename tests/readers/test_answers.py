import pytest

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy


def sheet(header, *cells):
    return f"id,title,{header}\n" + "".join(f"{n},T{n},{cell}\n" for n, cell in enumerate(cells))


def decided(found):
    return {each.id: each.labels for file in found.labelled for each in file}


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        ("relevant", "yes", "no"),
        ("Relevant (Y/N)", "Y", "n"),
        ("label_included", "1", "0"),
        ("Hydrogen storage", "TRUE", "FALSE"),
        ("Assessment", "Relevant", "Not relevant"),
        ("Category", "relevant", "Non-Relevant"),
        ("label", "1", "0"),
        ("labels", "Yes", "None"),
        ("Relevanz", "ja", "nein"),
        ("유효여부", "O", "X"),
    ],
)
def test_no_is_an_answer_and_an_empty_cell_is_not(inputs, header, yes, no):
    found = inputs(sheet(header, yes, no, ""))
    assert list(found.taxonomy) == [Label(header, header)]
    assert decided(found) == {"0": (header,), "1": ()}
    assert [each.id for each in found.unlabelled] == ["2"]
    assert "1 labelled, 1 answered with no or none, and 1 not" in found.files[0].lines()[-1]


def test_negatives_take_the_empty_cells_too(inputs):
    found = inputs(sheet("relevant", "yes", "no", ""), settings={"unlabelled_rows": "negatives"})
    assert (list(decided(found)), found.unlabelled) == (["0", "1", "2"], [])


@pytest.mark.parametrize("none", ["none", "None", "no label", "(none)", "No", "Not relevant"])
def test_none_among_classes_is_an_answer_and_no_label(inputs, none):
    found = inputs(sheet("labels", "Seats", none, "-", "maybe", "N"))
    assert decided(found) == {"0": ("Seats",), "1": (), "4": ("N",)}
    assert found.taxonomy.ids == ("N", "Seats")


def test_only_rows_with_a_label_or_none_are_answered(read):
    assert read(sheet("labels", "Seats", "", "none")).answered == {"0", "2"}


def test_relevance_beside_classes_keeps_both_meanings(inputs):
    rows = ["yes,Seats", "yes,", "no,", ",", "no,Legs", "yes,Legs"]
    found = inputs(sheet("Relevant,Category", *rows))
    implied = {id: set(found.taxonomy.with_ancestors(each)) for id, each in decided(found).items()}
    assert implied == {
        "0": {"Relevant", "Seats"},
        "1": {"Relevant"},
        "2": set(),
        "4": {"Legs"},
        "5": {"Relevant", "Legs"},
    }


def test_yes_typed_into_a_later_sheet_is_the_same_label(inputs):
    found = inputs(sheet("relevant", "yes", "no"), "id,title,labels\n7,Desk,y\n8,Lamp,n\n")
    assert decided(found) == {"0": ("relevant",), "1": (), "7": ("relevant",), "8": ()}


def test_numbered_classes_are_not_answers_in_a_file_that_has_only_two_of_them(inputs):
    found = inputs(sheet("label", "0", "1", "2"), test="id,title,label\n7,Desk,0\n8,Lamp,1\n")
    assert [each.labels for each in found.test] == [("0",), ("1",)]


def test_yes_means_a_taxonomys_only_label_and_its_own_labels_stay_labels(read):
    one = read(sheet("labels", "yes", "no"), taxonomy=Taxonomy([Label("Keep", "Keep")]))
    assert [each.labels for each in one.documents] == [("Keep",), ()]
    gases = Taxonomy([Label("NO", "Nitric oxide"), Label("CO", "Carbon monoxide")])
    assert read(sheet("labels", "NO"), taxonomy=gases).documents[0].labels == ("NO",)
    with pytest.raises(InputError, match="line 2: a yes does not say which label"):
        read(sheet("labels", "yes"), taxonomy=gases)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sheet("labels", "Seats", "yes"), "line 3: 'yes' does not say which label"),
        (sheet("labels", "Seats; none of these"), "line 2: .*says both"),
        (sheet("relevant", "yes", "no", "yse"), "line 4, column 'relevant': 'yse' is neither"),
    ],
)
def test_an_unclear_answer_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_score_of_relevance_is_no_answer(read):
    assert read(sheet("Relevance", "1", "0.8", "0")).answered == set()


def test_rows_that_disagree_and_a_sheet_without_a_no_are_reported(inputs):
    found = inputs("id,title,abstract,relevant\n1,Chair,It folds.,yes\n1,Chair,It folds.,no\n")
    assert "line 3: this row says no" in found.warnings[0]
    assert "Every labelled patent has the label 'relevant'" in found.warnings[1]
