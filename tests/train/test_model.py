import json

import numpy as np
import pytest

import toy
from patsynth_core.documents import Document
from patsynth_core.errors import InputError
from patsynth_train.review import choose
from patsynth_train.saving import load_model, save_model


@pytest.fixture
def saved(trainer, tmp_path):
    subject = trainer(toy.holdout(), pool=toy.patents(100, seed=6), name_weights=0.2)
    result = toy.result_of(subject)
    save_model(tmp_path / "model", toy.model_of(subject, result), subject.settings, {})
    return tmp_path / "model", result


def test_a_loaded_model_predicts_what_was_measured(saved):
    folder, result = saved
    model = load_model(folder)
    predictions = model.predict(toy.holdout().tested)
    scores = np.array([[each.scores[label] for label in model.labels] for each in predictions])
    assert scores == pytest.approx(result.rounds[0].scores[0], abs=2e-3)
    assert (toy.TAXONOMY.matrix(predictions) == result.predicted[0]).all()
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}


def test_evidence_off_topic_and_no_text(saved):
    known = toy.holdout().part("train")[4]
    stranger = Document(id="x", title="Drill bit for oil wells", abstract="A casing is cemented.")
    same, off, empty = load_model(saved[0]).predict([known, stranger, Document(id="e")])
    assert (same.closest.id, same.closest.labels, same.off_topic) == (known.id, known.labels, False)
    assert same.closest.similarity == pytest.approx(1, abs=2e-3)
    assert (off.off_topic, off.labels) == (True, ())
    assert (empty.labels, empty.scores, empty.closest) == ((), {}, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda card: card.update(format=99), "newer patsynth"),
        (lambda card: card["labels"].reverse(), "not in the order"),
        (lambda card: card.update(kind="os"), "damaged"),
    ],
)
def test_a_changed_model_is_refused(saved, change, message):
    card = json.loads((saved[0] / "model.json").read_text())
    change(card)
    (saved[0] / "model.json").write_text(json.dumps(card))
    with pytest.raises(InputError, match=message):
        load_model(saved[0])


def test_review_picks_one_from_each_unlabelled_cluster_largest_doubt_first():
    embeddings = np.repeat(np.eye(4, dtype=np.float32), [9, 2, 5, 3], axis=0)
    doubts = np.repeat([1.0, 4.0, 1.0, 1.0], [9, 2, 5, 3])
    picks = choose(embeddings, doubts, known=embeddings[:1], count=3)
    assert embeddings[picks].argmax(axis=1).tolist() == [1, 2, 3]
    assert sorted(choose(embeddings, doubts, embeddings[:1], 50)) == list(range(19))
