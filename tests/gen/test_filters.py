from dataclasses import replace

import numpy as np
import pytest

import toy
from patsynth_core.label_names import name_pattern, scrub
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_gen.corpus import filter_supplied
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.funnel import cooccurrence_drift, count_funnel
from patsynth_gen.settings import FilterSettings

SPLIT = toy.holdout()
FRESH = toy.patents(6, seed=7, prefix="f")


def filtered(documents, split=SPLIT, taxonomy=toy.TAXONOMY, **settings):
    filtering = FilterContext(settings=FilterSettings(**settings), taxonomy=taxonomy, split=split)
    return filter_supplied(documents, filtering)


def reasons(documents, **options):
    return [sample.rejection for sample in filtered(documents, **options)]


def reworded(patent):
    return toy.synthetic(patent, title="Renamed", abstract=f"{patent.abstract} one two three four")


def test_length_limits_are_inclusive():
    rows = [
        toy.synthetic(FRESH[0], title="a b c d e", abstract=" ".join(toy.FILLER[:50])),
        toy.synthetic(FRESH[1], title="a b c d e", abstract=" ".join(toy.FILLER[50:99])),
        toy.synthetic(FRESH[2], title="a b c d", abstract=" ".join(toy.FILLER[100:150])),
        toy.synthetic(FRESH[3], title="可折叠的电动轮椅装置", abstract="轮椅包括座椅和车轮。" * 12),
    ]
    found = reasons(rows, min_title_words=5, min_abstract_words=50)
    assert found == [None, "abstract_too_short", "title_too_short", None]


@pytest.mark.parametrize("part", ["train", "validation", "test"])
def test_a_copy_of_any_split_is_rejected_even_under_a_new_title(part):
    patent = SPLIT.part(part)[0]
    rows = [toy.synthetic(patent), toy.synthetic(patent, title="A very different long new title")]
    assert reasons(rows) == ["copy_of_real_patent"] * 2


def test_a_reworded_patent_gains_its_source_and_goes_if_that_is_held_out():
    train, test = SPLIT.part("train")[0], SPLIT.part("test")[0]
    kept, dropped = filtered([reworded(train), reworded(test)])
    assert (kept.rejection, kept.document.source_ids) == (None, (train.id,))
    assert dropped.rejection == "close_to_held_out_patent"


def test_a_held_out_patent_is_recognised_by_number_or_family():
    test = [replace(toy.patents(1, 3)[0], id="US9876543B2", family="44")]
    split = split_documents([toy.patents(9)], SplitSettings(), test=test)
    links = [{"source_ids": ("US 9,876,543",)}, {"id": "US9876543"}, {"family": "44"}, {}]
    rows = [toy.synthetic(patent, **link) for patent, link in zip(FRESH, links, strict=False)]
    assert reasons(rows, split=split) == ["close_to_held_out_patent"] * 3 + [None]


def test_stuffing_repeats_and_missing_labels():
    rows = [
        toy.synthetic(FRESH[0], abstract=FRESH[0].abstract + " Wheelchair, wheelchairs." * 12),
        toy.synthetic(FRESH[0], abstract=FRESH[0].abstract + " The wheelchair folds." * 5),
        toy.synthetic(FRESH[1]),
        toy.synthetic(FRESH[1], title=FRESH[1].title + " again"),
        toy.synthetic(FRESH[2], labels=()),
    ]
    assert reasons(rows) == ["label_stuffing", None, None, "copy_of_another_sample", "no_labels"]


def test_quoting_a_labels_code_is_stuffing():
    taxonomy = Taxonomy([*toy.TAXONOMY, Label("A61G5", "Chairs")])
    row = toy.synthetic(FRESH[0], labels=("A61G5",), title="A chair of class A61G 5/04")
    assert reasons([row], taxonomy=taxonomy) == ["label_stuffing"]


def test_names_match_in_either_number():
    pattern = name_pattern(["Batteries", "Hearing aid", "Glass", "C++"])
    text = "A battery, two hearing\nAIDS, glasses, fibreglass, C++ and aids"
    assert pattern.findall(text) == ["battery", "hearing\nAIDS", "glasses", "C++"]
    assert scrub("A cane for walking", ["Walking canes"]) == "A [...] for [...]"


def test_drift_by_hand():
    # Real shares are [[1, 1/2], [1/2, 1/2]] and synthetic ones [[1/2, 0], [0, 1/2]].
    real, synthetic = np.array([[1, 1], [1, 0]], dtype=bool), np.eye(2, dtype=bool)
    assert cooccurrence_drift(real, synthetic) == pytest.approx(np.sqrt(3 / 4))


def test_the_funnel_counts_each_label():
    samples = filtered([*map(toy.synthetic, FRESH[:3]), toy.synthetic(FRESH[3], abstract="Short.")])
    funnel = count_funnel(
        samples, {}, generator="toy", ratio="1", real=FRESH, taxonomy=toy.TAXONOMY
    )
    assert (funnel.asked, funnel.kept, funnel.rejected) == (4, 3, {"abstract_too_short": 1})
    counts = {label: (count.asked, count.kept) for label, count in funnel.labels.items()}
    assert counts == {"move": (3, 2), "chair": (2, 1), "cane": (1, 1), "ear": (1, 1)}
