from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from patsynth_core.errors import InputError
from patsynth_core.rounds import plan_rounds
from patsynth_core.splits import SplitSettings, split_documents
from stratify import stratified_parts


def split(documents, validation=(), test=(), **settings):
    return split_documents([documents], SplitSettings(**settings), validation=validation, test=test)


def test_every_part_gets_its_share_of_each_label():
    labels = np.random.default_rng(0).random((1000, 20)) < np.linspace(0.02, 0.3, 20)
    parts = stratified_parts(labels, np.arange(1000), [0.7, 0.15, 0.15], seed=0)
    assert np.bincount(parts) == pytest.approx([700, 150, 150], abs=1)
    # Dealt at random, a label with 150 positives would be off by about 3.5.
    assert abs(labels[parts == 2].sum(axis=0) - 0.15 * labels.sum(axis=0)).mean() < 1.5


@given(st.lists(st.integers(0, 25), min_size=40, max_size=60), st.sampled_from([0, 1000]))
def test_no_family_or_copy_lies_in_two_parts(families, cross_validate_below):
    documents = toy.patents(len(families))
    documents = [
        replace(each, family=str(n or "")) for each, n in zip(documents, families, strict=True)
    ]
    documents += [replace(each, id=f"copy-{each.id}", family=None) for each in documents[:5]]
    documents += toy.patents(20, seed=9, prefix="single")
    part_of = split(documents, cross_validate_below=cross_validate_below).part_of
    pairs = {(each.family, part_of[each.id]) for each in documents if each.family}
    assert len(pairs) == len({family for family, _ in pairs})
    assert all(part_of[each.id] == part_of[f"copy-{each.id}"] for each in documents[:5])


def test_given_sets_stay_whole_and_training_loses_what_leaks():
    train, validation, test = toy.patents(9), toy.patents(6, 1, "v"), toy.patents(6, 2, "t")
    train[0] = replace(train[0], title=test[0].title, abstract=test[0].abstract + " also")
    train[1], validation[0] = replace(train[1], family="9"), replace(validation[0], family="9")
    result = split(train, validation, test)
    assert result.part("train") == train[2:]
    assert (result.part("validation"), result.part("test")) == (validation, test)
    assert result.leaks == {"train": 2}


@pytest.mark.parametrize(
    ("given_sets", "below", "expected"),
    [
        ((), 1000, {f"fold{n}": 20 for n in range(1, 6)}),
        ((), 100, {"train": 70, "validation": 15, "test": 15}),
        (("test",), 100, {"train": 85, "validation": 15, "test": 6}),
        (("validation",), 1000, {"validation": 6} | {f"fold{n}": 20 for n in range(1, 6)}),
    ],
)
def test_what_is_missing_is_cut_from_the_documents(given_sets, below, expected):
    sets = {name: toy.patents(6, seed=5, prefix=name) for name in given_sets}
    result = split(toy.patents(100), **sets, cross_validate_below=below)
    # Three standard deviations of a binomial count.
    assert Counter(result.part_of.values()) == pytest.approx(expected, abs=12)
    assert len(result.pooled(result.documents).trainable) == 100
    assert len(result.supplied) == 6 * len(sets)


@pytest.mark.parametrize("extra", [[], ["validation"], ["test"]])
def test_a_round_neither_fits_nor_tunes_on_what_it_tests(extra):
    rounds = plan_rounds(["fold1", "fold2", "fold3", *extra])
    for each in rounds:
        unseen = {"validation", "test", None}
        assert each.test in each.held_out | unseen
        for held_out, part in each.tuning:
            assert part != each.test
            assert {part, each.test} <= held_out | unseen
    assert rounds[-1].held_out == frozenset()
    tested = [each.test for each in rounds if each.test]
    assert tested == (["test"] if extra == ["test"] else ["fold1", "fold2", "fold3"])


def test_too_little_to_split_is_explained():
    with pytest.raises(InputError, match="only 2 families"):
        split(toy.patents(2))
    same = toy.patents(5)
    with pytest.raises(InputError, match="No labelled patent is left"):
        split(same, test=[replace(each, id=f"t{each.id}") for each in same])


@pytest.mark.parametrize("below", [0, 1000])
def test_a_patent_keeps_its_part_when_labels_are_added_corrected_or_withdrawn(below):
    first = toy.patents(300)
    later = [replace(each, labels=("ear",)) for each in first[10:]] + toy.patents(20, 7, "n")
    before, after = (split(each, cross_validate_below=below).part_of for each in (first, later))
    assert all(after[each.id] == before[each.id] for each in first[10:])


def test_where_two_families_merge_the_older_fold_wins():
    older = [replace(each, family=each.id) for each in toy.patents(30)]
    newer = [replace(each, family=each.id) for each in toy.patents(30, 1, "n")]
    before = split_documents([older, newer], SplitSettings()).part_of
    moved = next(each for each in newer if before[each.id] != before["p0"])
    bridge = replace(moved, id="bridge", family="p0")
    after = split_documents([older, newer, [bridge]], SplitSettings()).part_of
    assert after == before | {moved.id: before["p0"], "bridge": before["p0"]}


@given(st.integers(3, 8), st.integers(0, 50))
def test_three_families_always_reach_three_folds(count, seed):
    assert len(set(split(toy.patents(count, seed)).part_of.values())) >= 3


def test_nothing_trains_while_its_family_is_held_out():
    train, test = toy.patents(30), toy.patents(6, 2, "t")
    train[0], test[0] = replace(train[0], family="9"), replace(test[0], family="9")
    cousin, stranger = toy.patents(2, 3, "u")
    pool = [replace(cousin, family="9"), replace(train[1], id="copy"), stranger]
    result = split_documents([train], SplitSettings(), test=test, pool=pool)
    assert [result.parts_behind(each) for each in pool] == [{"test"}, {result.part_of["p1"]}, set()]
    for source in ("p0", "u0"):
        assert not result.may_train_on(toy.synthetic(stranger, source_ids=(source,)), frozenset())
