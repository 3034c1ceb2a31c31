import numpy as np

from patsynth_core.taxonomy import Label, Taxonomy

TAXONOMY = Taxonomy(
    [
        Label("a9", "Other", "a"),
        Label("a", "Pumps", "top"),
        Label("top", "Fluids"),
        Label("b", "Valves", "top"),
        Label("b9", "Other", "b"),
    ]
)


def test_a_parent_gets_the_highest_score_of_all_below_it():
    scores = np.array([[5, 1, 2, 4, 3], [1, 2, 0, 3, 4]])
    assert TAXONOMY.imply_parents(scores).tolist() == [[5, 5, 5, 4, 3], [1, 2, 4, 4, 4]]


def test_labels_that_share_a_name_are_told_apart_by_their_parents():
    titles = [TAXONOMY.titles[each] for each in ("a9", "b9", "a")]
    assert titles == ["Other (Pumps)", "Other (Valves)", "Pumps"]
