"""Patents in other languages, and what codes and claims add."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

import toy
from patsynth_core import multilingual
from patsynth_core.arrays import unit_rows
from patsynth_core.documents import Document
from patsynth_core.errors import SettingsError
from patsynth_core.multilingual import Rotation
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_experiment.by_language import accuracy_by_language, language_sentences
from patsynth_train.classifiers.kernel_ridge.codes import code_vectors
from patsynth_train.distilling import distil
from patsynth_train.saving import load_model, save_model
from patsynth_train.topic import code_penalties

STORED = Path(__file__).parent.parent / "stored"
FOREIGN = [
    ("chair", "一种电动轮椅 包括座椅、扶手、脚踏板和车轮 乘坐者用操纵杆控制轮椅。"),
    ("chair", "Rollstuhl mit einem Sitz, zwei Rädern und einer Bremse für den Benutzer"),
    ("cane", "歩行用の杖であって、持ち手と、伸縮する支柱と、滑り止めの先端とを備える。"),
    ("ear", "마이크와 증폭기를 구비하여 난청 환자의 귀에 소리를 전달하는 보청기"),
    ("ear", "Слуховой аппарат содержит микрофон, усилитель звука, ушной вкладыш"),
]
TAMIL = "சக்கர நாற்காலி மற்றும் அதன் இருக்கை அமைப்பு"
CODES = {"chair": "A61G5/04", "cane": "A45B9/00", "ear": "H04R25/00"}


def saved_and_loaded(model, settings, folder):
    save_model(folder, model, settings, {})
    return load_model(folder)


@pytest.fixture
def english_model(trainer, tmp_path):
    subject = trainer(toy.holdout())
    model = toy.model_of(subject, toy.result_of(subject))
    return saved_and_loaded(model, subject.settings, tmp_path / "model")


def test_the_rotation_is_scipys():
    sources, targets = unit_rows(np.random.default_rng(0).normal(size=(2, 50, 8)))
    expected = sources @ orthogonal_procrustes(sources, targets)[0]
    assert Rotation.between(sources, targets)(sources) == pytest.approx(expected, abs=1e-5)


def test_the_rotation_reaches_a_wider_space_whose_vectors_lie_in_a_narrow_cone():
    sources = unit_rows(np.random.default_rng(0).normal(size=(500, 8)))
    targets = np.hstack([0.6 * sources[:, ::-1], np.full((500, 1), 0.8)])
    assert Rotation.between(sources, targets)(sources) == pytest.approx(targets, abs=1e-5)


@pytest.mark.slow
def test_an_english_model_sorts_five_languages_and_says_what_it_cannot_read(english_model):
    *foreign, tamil = english_model.predict([*(text for _, text in FOREIGN), TAMIL])
    assert [each.labels[-1:] for each in foreign] == [(label,) for label, _ in FOREIGN]
    assert not any(each.off_topic or each.unreadable for each in foreign)
    assert (tamil.unreadable, tamil.off_topic, tamil.labels, tamil.scores) == (True, False, (), {})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format_1", "format_2"])
def test_a_release_of_an_older_format_sorts_them_too(name):
    found = load_model(STORED / name / "release/model").predict([text for _, text in FOREIGN])
    expected = [label.replace("ear", "hearing") for label, _ in FOREIGN]
    assert [each.labels[-1:] for each in found] == list(zip(expected))


def test_without_the_second_model_english_is_sorted_and_the_rest_is_marked(
    english_model, monkeypatch, capsys
):
    def unreachable(model, names):
        raise SettingsError("The hub cannot be reached.")

    monkeypatch.setattr(multilingual, "downloaded_folder", unreachable)
    english, chinese = english_model.predict([toy.patents(1)[0].text, FOREIGN[0][1]])
    assert (english.labels, chinese.labels, chinese.unreadable) == (("move", "chair"), (), True)
    assert "only the patents in English are sorted" in capsys.readouterr().err
    with pytest.raises(SettingsError, match="needs a second model"):
        english_model.embed([FOREIGN[0][1]])


@pytest.mark.slow
def test_foreign_text_is_embedded_without_pytorch():
    probe = f"""
import sys
from patsynth_core.embeddings import Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
Embedder(DEFAULT_EMBEDDER)([{FOREIGN[0][1]!a}])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", probe], check=True)


def test_a_code_counts_with_every_level_above_it():
    columns = {"A61": 0, "A61B": 1, "A61B5": 2, "A61B5/02": 3}
    patents = [Document(id="", codes=codes) for codes in (["A61B5/02"], ["A61B6/00"], [])]
    expected = [[0.5] * 4, [0.5, 0.5, 0, 0], [0] * 4]
    assert code_vectors(patents, columns).toarray().tolist() == expected


def with_codes_and_claims(patents):
    return [replace(x, codes=(CODES[x.labels[-1]],), claim=x.title[::-1]) for x in patents]


def test_codes_add_nothing_to_a_patent_without_them_and_survive_a_release(trainer, embed, tmp_path):
    patents = with_codes_and_claims(toy.patents(60))
    patents[0] = replace(patents[0], codes=("A61G5/04", "C12N15/09"))
    split = split_documents([patents], SplitSettings())
    subject, textual = (trainer(split, code_weights=x, claim_weights=0.3) for x in (0.4, 0.0))
    model, plain = (each.model(each.rows.blocks(), 0, [1], 0) for each in (subject, textual))
    [chair] = with_codes_and_claims(toy.patents(1, seed=8))
    probes = [replace(chair, codes=codes) for codes in ((), ("H04R25/00",))]
    ear = toy.TAXONOMY.column["ear"]

    own = saved_and_loaded(model, subject.settings, tmp_path / "own").classifier
    bare, coded = own.outputs(probes)[0]
    assert bare == pytest.approx(plain.classifier.outputs(probes)[0, 0], abs=1e-4)
    # A third have the label, so its code says up to 2/3 more.
    assert coded[ear] - bare[ear] == pytest.approx(0.4 * 2 / 3, abs=0.03)

    distilled = distil(model, subject.settings, patents, [], embed)
    released = saved_and_loaded(distilled, subject.settings, tmp_path / "release").classifier
    assert np.diff(released.outputs(probes)[0], axis=0)[0] == pytest.approx(coded - bare, abs=1e-4)
    assert not any(b"C12" in path.read_bytes() for path in (tmp_path / "release").glob("*.json"))


def test_at_a_weight_of_zero_the_words_of_a_claim_do_not_count(trainer):
    patents = with_codes_and_claims(toy.patents(12))
    space = trainer(split_documents([patents], SplitSettings())).learner.space
    weighed = space.of(patents).with_claim_weight(0).words.toarray()
    expected = space.of([replace(each, claim="") for each in patents]).words.toarray()
    assert weighed == pytest.approx(expected, abs=1e-6)


def test_unfamiliar_codes_and_those_of_refused_patents_count_against_a_patent(english_model):
    refused = Document(id="none", codes=("D05B69/00", "A61G7/00"))
    penalties = code_penalties([*with_codes_and_claims(toy.patents(12)), refused])
    topic, [patent] = replace(english_model.topic, code_penalties=penalties), toy.patents(1)
    codes = [(), ("A61G7/05",), ("A61B5/00",), ("B02C18/00",), ("D05B1/00",), ("D05B1/00", "A45B")]
    probes = [replace(patent, codes=each) for each in codes]
    closeness = topic.closeness(english_model.embed([patent.text] * len(probes)), probes)
    assert closeness[0] - closeness == pytest.approx([0, 0, 0.2, 0.4, 0.6, 0], abs=1e-5)


def test_accuracy_by_language_and_the_request_for_labels():
    english, chinese, korean = (Document(id="", title=x) for x in ("Pump", "水泵", "펌프"))
    tested, truth = [english] * 10 + [chinese] * 10, np.ones((20, 1), dtype=bool)
    predicted = (np.arange(20) < 15)[None, :, None]
    rows = accuracy_by_language(tested, [english] * 3 + [korean], tested, truth, predicted)
    assert language_sentences(rows) == [
        "The micro F1 is 1.00 in English (10 patents), 0.67 in Chinese (10 patents).",
        "Label patents in Korean (25% of the unlabelled patents, and 0 labelled): the accuracy "
        "there is not known.",
    ]
    assert language_sentences(rows[:1]) == []
