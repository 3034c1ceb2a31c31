from collections import Counter
from dataclasses import replace

import pytest

import toy
from patsynth_experiment import sources
from patsynth_experiment.sources import WRITTEN
from patsynth_experiment.studies import mixing, scaling, substitution
from patsynth_train.settings import EncoderSettings
from patsynth_train.training_set import label_names

NAMES = label_names(toy.TAXONOMY)


@pytest.fixture
def built(trainer):
    def built(added, real, corpus=()):
        subject = replace(trainer(toy.holdout(), corpus, synthetic_weights=0.1), real=real)
        blocks = subject.rows.blocks(
            [(each, corpus) for each in getattr(added, "sources", [added])]
        )
        return subject.rows.examples(blocks, [each.weights[0] for each in blocks], frozenset())

    return built


def test_duplication_matches_the_corpus_in_rows_and_weight(built):
    real, corpus = toy.patents(4), toy.patents(10, seed=1)
    duplicated, synthetic = built(sources.DUPLICATES, real, corpus), built(WRITTEN, real, corpus)
    assert duplicated.weights.tolist() == synthetic.weights.tolist() == [1] * 8 + [0.1] * 10
    assert sorted(Counter(duplicated.documents[8:]).values()) == [2, 2, 3, 3]


def test_same_steps_adds_no_rows(built):
    examples = built(sources.SAME_STEPS, toy.patents(4), toy.patents(10, seed=1))
    assert (len(examples.documents), examples.epoch_rows) == (8, 18)


@pytest.mark.parametrize("budget", [6, 400])
def test_a_row_budget_covers_every_run_that_adds_rows(trainer, budget):
    corpus = toy.patents(10, seed=1)
    rows = trainer(toy.holdout(), corpus, settings=EncoderSettings(row_budget=budget)).rows

    def epoch_rows(*added):
        blocks = rows.blocks(added)
        return rows.examples(blocks, [1] * len(blocks), frozenset()).epoch_rows

    assert epoch_rows((WRITTEN, corpus)) == epoch_rows((sources.DUPLICATES, corpus)) == budget
    assert epoch_rows() is epoch_rows((sources.DESCRIBED, [])) is None


def test_oversampling_lifts_rare_labels_to_the_average(built):
    # 7 wheelchairs, 1 cane and 2 hearing aids give counts of 8, 7, 1 and 2, or 4.5 on average.
    patents = toy.patents(21)
    examples = built(sources.OVERSAMPLED, [*patents[::3], patents[1], patents[2], patents[5]])
    assert Counter(each.labels[-1] for each in examples.documents[14:]) == {"cane": 4, "ear": 3}


def test_names_only_holds_no_patent(built):
    assert built(sources.NAMES_ALONE, toy.patents(4), NAMES).documents == NAMES


@pytest.mark.parametrize(("share", "synthetic"), [(0, 0), (0.4, 8), (1, 20)])
def test_a_budget_keeps_its_size_at_every_share(built, share, synthetic):
    examples = built(mixing.at_share(share), toy.patents(4), toy.patents(16, seed=1, prefix="s"))
    kinds = Counter(each.id[0] for each in examples.documents if each not in NAMES)
    assert (kinds["s"], kinds["p"]) == (synthetic, 20 - synthetic)
    assert set(examples.weights) == {1}


def test_larger_parts_of_a_corpus_hold_the_smaller(built):
    corpus = toy.patents(20, seed=1)
    small, large = (
        built(scaling.at_share(share), toy.patents(1), corpus).documents for share in (0.25, 0.5)
    )
    assert (len(small), len(large)) == (1 + 4 + 5, 1 + 4 + 10)
    assert set(small) < set(large)


def test_a_curriculum_parts_real_from_synthetic_rows(built):
    real, corpus = toy.patents(2), toy.patents(3, seed=1)
    is_real, is_synthetic = [True] * 6 + [False] * 3, [False] * 6 + [True] * 3
    for timing, phases in {
        "before": [is_synthetic, is_real],
        "after": [is_real, is_synthetic],
        "mixed": [[True] * 9],
    }.items():
        assert [
            each.tolist() for each in built(replace(WRITTEN, timing=timing), real, corpus).phases
        ] == phases
    assert built(substitution.AT_ONCE[1], real, corpus).documents == [*NAMES, *corpus]
