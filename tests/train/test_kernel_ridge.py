from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

import toy
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_train.classifiers.kernel_ridge import solver
from patsynth_train.classifiers.kernel_ridge.name_words import NameWords
from patsynth_train.training_set import TrainingSet

PLAIN = {
    "name_word_weights": 0,
    "tfidf_weights": 0.5,
    "penalties": 0.2,
    "name_weights": 0,
    "neighbour_share": 0,
}


def examples(count):
    real, repeats = TrainingSet.of(toy.patents(count), toy.TAXONOMY), toy.patents(5)
    return real.plus(repeats, ~toy.TAXONOMY.matrix(repeats), 0.3)


def test_outputs_equal_scikit_learns_on_the_combined_kernel(trainer):
    rows, queries = examples(12), toy.patents(6, seed=9)
    classifier = trainer(toy.holdout(), **PLAIN).learner.fit(rows, 0, None, None)

    def kernel(documents):
        one, other = classifier.space.of(documents), classifier.space.of(rows.documents)
        return (
            np.exp(2 * (one.embeddings @ other.embeddings.T - 1))
            + 0.5 * (one.words @ other.words.T).toarray()
        )

    expected = KernelRidge(alpha=0.2, kernel="precomputed").fit(
        kernel(rows.documents), rows.labels, rows.weights
    )
    assert classifier.outputs(queries)[0] == pytest.approx(
        expected.predict(kernel(queries)), abs=1e-3
    )


def test_the_bounded_solver_stays_close_to_the_exact_one(trainer, monkeypatch):
    learner, queries = trainer(toy.holdout(60), **PLAIN).learner, toy.patents(6, seed=9)
    exact = learner.fit(examples(60), 0, None, None)
    monkeypatch.setattr(solver, "MOST_SUPPORT_ROWS", 50)
    monkeypatch.setattr(solver, "ROWS_AT_ONCE", 16)
    bounded = learner.fit(examples(60), 0, None, None)
    assert len(bounded.support) == 50
    assert bounded.outputs(queries) == pytest.approx(exact.outputs(queries), abs=0.08)


def test_one_variant_equals_its_place_among_all(trainer):
    learner, queries = trainer(toy.holdout()).learner, toy.patents(3, seed=9)
    together = learner.fit(examples(12), 0, None, None).outputs(queries)
    alone = [
        learner.fit(examples(12), 0, None, n).outputs(queries)[0] for n in range(len(together))
    ]
    assert np.array(alone) == pytest.approx(together, abs=1e-4)


def test_an_embedding_moves_halfway_to_its_neighbours_but_not_to_itself(trainer, embed):
    split = toy.holdout(60)
    space = trainer(split, neighbours=3).learner.fit(examples(60), 0, None, 0).space
    vectors = embed([each.text for each in split.trainable])
    expected = vectors[0] + vectors[np.argsort(-vectors @ vectors[0])[1:4]].mean(axis=0)
    found = space.of(split.trainable[:1]).embeddings[0]
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


def test_the_words_that_tell_names_apart_weigh_most():
    names = ["Recovered glass", "Recovered magnets", "7"]
    shares = NameWords(Taxonomy(Label(each, each) for each in names)).shares(
        [["recovering", "magnetic", "magnet"], []]
    )
    assert shares.toarray() == pytest.approx(np.array([[1 / 3, 1, 0], [0, 0, 0]]))


@pytest.mark.parametrize(("names_are_true", "weights"), [(True, (0, 5)), (False, (5, 0))])
def test_validation_weighs_name_words_only_where_they_tell_the_label(
    trainer, names_are_true, weights
):
    """A validation patent has one label's words and another's name. A tie would go to the first."""
    split, other = toy.holdout(), {"chair": "cane", "cane": "ear", "ear": "chair"}

    def retold(each):
        named = other[each.labels[-1]]
        labels = toy.TAXONOMY.with_ancestors([named]) if names_are_true else each.labels
        return replace(each, title=toy.TAXONOMY[named].name, labels=labels)

    documents = [retold(each) if each.id.startswith("v") else each for each in split.documents]
    training = trainer(
        replace(split, documents=documents), **PLAIN | {"name_word_weights": weights}
    )
    chosen = toy.result_of(training).rounds[0].variant[0]
    assert training.learner.variants[chosen]["name_word_weight"] == weights[1]
