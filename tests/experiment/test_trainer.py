from dataclasses import replace

import numpy as np
import pytest

import toy
from patsynth_core.errors import TrainingError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_experiment.sources import WRITTEN
from patsynth_train.classifiers.kernel_ridge.classifier import KernelRidge


@pytest.mark.parametrize("make_split", [toy.holdout, toy.folds])
def test_a_separable_task_is_learned(trainer, make_split):
    split = make_split()
    result = toy.result_of(trainer(split))
    assert (result.predicted[0] == toy.TAXONOMY.matrix(split.tested)).all(axis=1).mean() > 0.85


def test_no_fit_sees_a_patent_that_it_scores_or_a_sample_made_from_one(trainer, monkeypatch):
    split = toy.folds()
    made = toy.patents(len(split.documents), seed=3)
    corpus = [
        toy.synthetic(text, source_ids=(source.id, other.id))
        for text, source, other in zip(made, split.documents, split.documents[::-1], strict=True)
    ]
    origins = {each.text: {each.id} for each in split.documents}
    origins |= {each.text: set(each.source_ids) for each in corpus}
    subject = trainer(split, corpus, synthetic_weights=0.1)
    real_fit, uses = subject.learner.fit, []

    def watched_fit(examples, *rest):
        classifier = real_fit(examples, *rest)

        class Watched:
            def outputs(self, documents):
                uses.append(
                    [[each.text for each in rows] for rows in (examples.documents, documents)]
                )
                return classifier.outputs(documents)

        return Watched()

    monkeypatch.setattr(subject.learner, "fit", watched_fit)
    toy.result_of(subject, WRITTEN)
    assert len(uses) == 5 + 5 * 4
    for trained_on, scored in uses:
        assert {each.text for each in corpus} & set(trained_on)
        seen = set().union(*(origins.get(text, set()) for text in trained_on))
        assert not seen & set().union(*(origins[text] for text in scored))


def test_the_labels_of_a_fold_do_not_touch_its_own_predictions(trainer):
    split = toy.folds()
    relabelled = [
        replace(each, labels=("ear",)) if split.part_of[each.id] == "fold1" else each
        for each in split.documents
    ]
    before, after = (
        toy.result_of(trainer(each)) for each in (split, replace(split, documents=relabelled))
    )
    pairs = zip(before.rounds, after.rounds, strict=True)
    unchanged = [one.validation_f1 == other.validation_f1 for one, other in pairs]
    assert unchanged == [True] + [False] * 5
    assert (before.rounds[0].test == after.rounds[0].test).all()


def test_the_final_model_learns_from_every_fold_but_never_from_validation(trainer):
    for split, expected in ((toy.folds(), 45), (toy.holdout(), 12)):
        subject = trainer(split, label_names=False)
        model = toy.model_of(subject, toy.result_of(subject))
        assert len(model.classifier.support) == expected


def test_both_arms_get_the_same_vocabulary(trainer):
    corpus = [toy.synthetic(toy.patents(1, 5)[0], title="zeppelin")]
    trainers = [trainer(toy.holdout(), each) for each in ([], corpus)]
    arms = [each.fit(each.rows.blocks([(WRITTEN, each.added)]), [1, 0.1], 0) for each in trainers]
    assert arms[0].space.vocabulary == arms[1].space.vocabulary


def test_scores_that_are_not_numbers_stop_the_run(trainer, monkeypatch):
    monkeypatch.setattr(KernelRidge, "outputs", lambda self, texts: np.full((1, 1, 4), np.nan))
    with pytest.raises(TrainingError, match="NaN"):
        toy.result_of(trainer(toy.holdout()))


def test_a_classifier_that_ignores_the_text_is_marked_as_collapsed(trainer, monkeypatch):
    assert not toy.result_of(trainer(toy.holdout())).collapses
    outputs = KernelRidge.outputs
    monkeypatch.setattr(KernelRidge, "outputs", lambda self, rows: 0 * outputs(self, rows))
    assert toy.result_of(trainer(toy.holdout())).collapses


def with_noise_for_text(split, field):
    """The label shows only in one further field."""
    noise = toy.patents(len(split.documents) + 1, seed=4)
    order = np.random.default_rng(0).permutation(len(split.documents))
    telling = {"chair": "A01B1/00", "cane": "B02C2/00", "ear": "C03D3/00"}
    documents = [
        replace(each, title=noise[row].title, abstract=noise[row].abstract, **field(each, telling))
        for each, row in zip(split.documents, order, strict=True)
    ]
    return replace(split, documents=documents)


@pytest.mark.parametrize(
    ("setting", "field"),
    [
        ("use_codes", lambda each, codes: {"codes": (codes[each.labels[-1]],)}),
        ("use_extra", lambda each, codes: {"extra": each.abstract}),
    ],
)
def test_further_fields_are_read_only_when_asked_for(trainer, setting, field):
    split = with_noise_for_text(toy.holdout(train=45), field)
    without, using = (toy.result_of(trainer(split, **{setting: on})) for on in (False, True))
    assert using.validation_f1 > without.validation_f1 + 0.1


def test_codes_are_not_read_when_they_are_the_labels(trainer):
    symbols = {"chair": "A01B1", "cane": "B02C2", "ear": "C03D3"}
    split = with_noise_for_text(
        toy.holdout(train=45),
        lambda each, codes: {"codes": (codes[each.labels[-1]],), "labels": (each.labels[-1],)},
    )
    named = Taxonomy(Label(label, f"Group {symbol}") for label, symbol in symbols.items())
    without, using = (
        toy.result_of(trainer(split, taxonomy=named, use_codes=on)) for on in (False, True)
    )
    assert np.array_equal(using.predicted, without.predicted)


def test_self_training_adds_the_surer_half_of_the_pool_with_fitting_labels(trainer, monkeypatch):
    pool = toy.patents(20, seed=6, prefix="u")
    subject = trainer(
        toy.holdout(), pool=[replace(each, labels=()) for each in pool], self_training=True
    )
    real_fit, sets = subject.learner.fit, []
    monkeypatch.setattr(
        subject.learner, "fit", lambda *given: sets.append(given[0]) or real_fit(*given)
    )
    subject.fit(subject.rows.blocks(), [1], 0)
    first, second = sets
    added = [pool[int(each.id[1:])] for each in second.documents[len(first.documents) :]]
    assert len(added) == 10
    assert (second.labels[-10:] == toy.TAXONOMY.matrix(added)).all()
