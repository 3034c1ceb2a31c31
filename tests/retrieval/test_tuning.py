import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import toy
from patsynth_core.embeddings import Embedder, embedder_identity
from patsynth_core.errors import SettingsError, TrainingError
from patsynth_core.memo import Memo
from patsynth_core.runtimes import open_embedder
from patsynth_experiment.embedder_tuning import Tuner
from patsynth_experiment.experiment import Prepared
from patsynth_retrieval.settings import EmbedderSettings
from patsynth_retrieval.tuning import plan_steps, tune, tuning_key

pytestmark = pytest.mark.slow

PAIRS = [("wheelchair", "loudspeaker"), ("hearing aid", "walking cane"), ("stent", "toothbrush")]
SETTINGS = EmbedderSettings(epochs=5, batch_size=3, texts_at_once=2, max_tokens=8, scale=20)
STEPS = plan_steps(PAIRS, SETTINGS)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    tune(STEPS, SETTINGS, folder := tmp_path_factory.mktemp("tuned"), "Tuning")
    return folder


def partners(model):
    first, second = map(Embedder(str(model)), zip(*PAIRS, strict=True))
    return list((first @ second.T).argmax(axis=1))


def test_tuning_brings_the_pairs_together_and_saves_safetensors(tuned):
    assert partners(SETTINGS.model) != partners(tuned) == [0, 1, 2]
    assert {path.suffix for path in tuned.rglob("*.*")} == {".json", ".safetensors"}
    assert open_embedder(str(tuned)).max_seq_length == 256


def test_the_memo_knows_a_folder_by_its_weights(tuned, tmp_path):
    memo, folder = Memo(tmp_path / "memo.sqlite"), shutil.copytree(tuned, tmp_path / "copy")
    assert embedder_identity(str(folder)) == embedder_identity(str(tuned))
    before = Embedder(str(folder), memo)(["stent"])
    weights = load_file(folder / "model.safetensors")
    weights["embeddings.LayerNorm.weight"] *= -1
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    after = Embedder(str(folder), memo)(["stent"])
    assert not np.allclose(before, after, atol=0.01)
    expected = open_embedder(str(folder)).encode(["stent"], normalize_embeddings=True)
    assert after == pytest.approx(expected, abs=0.01)


def test_weights_that_are_only_a_pickle_are_refused(tmp_path):
    (tmp_path / "2_Dense").mkdir()
    (tmp_path / "2_Dense/pytorch_model.bin").touch()
    with pytest.raises(SettingsError, match="is a pickle"):
        open_embedder(str(tmp_path))


def test_a_run_that_diverges_saves_nothing(tmp_path):
    with pytest.raises(TrainingError, match=r"at step \d\. Lower its learning_rate"):
        tune(STEPS, SETTINGS.model_copy(update={"learning_rate": 1e30}), tmp_path, "Tuning")
    assert not any(tmp_path.iterdir())


def test_the_key_changes_with_the_pairs_and_the_settings():
    slower = SETTINGS.model_copy(update={"learning_rate": 1e-5})
    keys = {tuning_key(STEPS, SETTINGS), tuning_key(STEPS[1:], SETTINGS), tuning_key(STEPS, slower)}
    assert len(keys) == 3


@pytest.mark.parametrize(("split", "held_out"), [(toy.holdout(), ()), (toy.folds(), ("fold1",))])
def test_pairs_come_from_training_data_only(split, held_out):
    corpus = [
        toy.synthetic(each, title=f"made from {each.id}", source_ids=(each.id,))
        for each in split.documents
    ]
    prepared = Prepared(toy.TAXONOMY, split, {"original": split.trainable}, [])
    everything = EmbedderSettings(pairs=10_000)
    pairs = Tuner(
        everything, SimpleNamespace(prepared=prepared), "original", corpus, frozenset(held_out)
    ).pairs
    closed = {"validation", "test", *held_out}
    real = {each.text for each in split.documents if split.part_of[each.id] not in closed}
    made = {each.text for each in corpus if split.part_of[each.source_ids[0]] not in closed}
    seen = {source: {text for pair in some for text in pair} for source, some in pairs.items()}
    assert seen == {"real": real, "synthetic": made, "blended": real | made}
