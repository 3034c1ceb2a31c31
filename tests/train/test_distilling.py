from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file
from sklearn.preprocessing import normalize

import toy
from patsynth_core.documents import Document
from patsynth_core.runtimes import open_embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_train.classifiers.kernel_ridge.digests import word_digest
from patsynth_train.distilling import distil
from patsynth_train.distilling.centres import PatentClusters
from patsynth_train.distilling.tokens import save_with_pretrained_tokens
from patsynth_train.saving import load_model, save_model
from patsynth_train.settings import EncoderSettings


def released(subject, folder):
    teacher = toy.model_of(subject, toy.result_of(subject))
    patents = [*subject.real, *subject.pool]
    model = distil(teacher, subject.settings, patents, subject.added, subject.embed)
    save_model(folder, model, subject.settings, {})
    return teacher, load_model(folder)


def test_a_distilled_model_predicts_alike_and_knows_no_word_of_a_few_families(trainer, tmp_path):
    pool = [replace(each, labels=()) for each in toy.patents(30, seed=6, prefix="u")]
    pool[:9] = [replace(each, claim="ninefold") for each in pool[:9]]
    pool[9:19] = [replace(each, claim="tenfold") for each in pool[9:19]]
    pool[19:] = [replace(each, claim="onefamily", family="f") for each in pool[19:]]
    teacher, student = released(trainer(toy.holdout(), pool=pool), tmp_path)
    words = (tmp_path / "classifier.json").read_text()
    kept = [word_digest(each) in words for each in ("tenfold", "ninefold", "onefamily")]
    assert kept == [True, False, False]

    stranger = Document(id="x", title="Drill bit for oil wells", abstract="A casing is cemented.")
    before, after = (x.predict([*toy.holdout().tested, stranger]) for x in (teacher, student))
    assert sum(a.labels != b.labels for a, b in zip(before, after, strict=True)) <= 1
    assert after[-1].off_topic
    assert {each.closest for each in after} == {None}


@given(st.integers(1, 60), st.floats(0.01, 1), st.integers(0, 99))
def test_centres_pool_separate_families_and_come_close_to_no_patent(count, spread, seed):
    random = np.random.default_rng(seed)
    subjects = random.normal(size=(3, 16))[random.integers(3, size=count)]
    # A column for each patent shows which centres it went into.
    noise = spread * random.normal(size=(count, 16))
    vectors = normalize(np.hstack([subjects + noise, np.eye(count) / 100])).astype(np.float32)
    families = random.integers(count, size=count)
    centres = PatentClusters([None] * count, vectors, families, families % 2 == 0).centres()
    members = centres[:, 16:] > 0
    assert (centres @ vectors.T).max(initial=0) <= 0.9001
    assert members.sum(axis=0).max() <= 1
    assert all(len(set(families[each])) >= 5 for each in members)


def token_table(file):
    return next(array for name, array in load_file(file).items() if "word_embeddings" in name)


@pytest.fixture(scope="module")
def pretrained():
    table = open_embedder(DEFAULT_EMBEDDER).transformers_model.get_input_embeddings()
    return table.weight.detach().numpy()


@pytest.mark.slow
def test_an_encoder_does_not_show_which_tokens_it_was_trained_on(trainer, pretrained, tmp_path):
    settings = EncoderSettings(epochs=2, max_tokens=32, weight_decay=0, batch_size=4)
    teacher, student = released(trainer(toy.holdout(), settings=settings), tmp_path / "released")
    save_model(tmp_path / "own", teacher, settings, {})
    moved = (token_table(tmp_path / "own/classifier.safetensors") != pretrained).any(axis=1)
    assert moved[teacher.classifier.reader.tokenizer.token_to_id("wheel")]
    assert not moved[teacher.classifier.reader.tokenizer.token_to_id("banana")]
    assert (token_table(tmp_path / "released/classifier.safetensors") == pretrained).all()
    before, after = (x.classifier.outputs(toy.holdout().tested) for x in (teacher, student))
    assert after == pytest.approx(before, abs=0.2)


@pytest.mark.slow
def test_a_tuned_embedder_keeps_its_tuning_but_for_its_tokens(pretrained, tmp_path):
    tuned = open_embedder(DEFAULT_EMBEDDER)
    for weights in tuned.parameters():
        weights.data += 0.001
    tuned.save(str(tmp_path / "tuned"))
    save_with_pretrained_tokens(str(tmp_path / "tuned"), DEFAULT_EMBEDDER, tmp_path / "released")
    before, after = (load_file(tmp_path / x / "model.safetensors") for x in ("tuned", "released"))
    changed = [name for name in before if (before[name] != after[name]).any()]
    assert changed == ["embeddings.word_embeddings.weight"]
    assert (after[changed[0]] == pretrained).all()
