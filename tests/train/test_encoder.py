import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from pydantic import TypeAdapter, ValidationError
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, BertConfig, ModernBertConfig

import toy
from patsynth_core.errors import InputError, SettingsError, TrainingError
from patsynth_train.classifiers import encoder
from patsynth_train.classifiers.neural import runtime
from patsynth_train.classifiers.neural.loop import Objective, fine_tune
from patsynth_train.classifiers.neural.stopping import stopping_score
from patsynth_train.losses import LOSSES
from patsynth_train.ranking import average_precision
from patsynth_train.saving import load_model, save_model
from patsynth_train.settings import (
    ClassifierSettings,
    ComputeSettings,
    EncoderSettings,
    KernelRidgeSettings,
)
from patsynth_train.training_set import TrainingSet
from train.tiny_encoder import untrained

pytestmark = pytest.mark.slow

EXAMPLES = TrainingSet.of(toy.patents(12), toy.TAXONOMY)
NEW = toy.patents(9, seed=5)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return untrained(tmp_path_factory.mktemp("bert"), BertConfig)


@pytest.fixture
def learner(trainer, tiny):
    def learner(**changes):
        usual = {
            "model": tiny,
            "max_tokens": 24,
            "epochs": 2,
            "dropout": True,
            "precision": "float32",
        }
        return trainer(toy.holdout(), settings=EncoderSettings(**usual | changes)).learner

    return learner


def test_minilm_learns_the_toy_task_and_predicts_the_same_after_loading(trainer, tmp_path):
    settings = EncoderSettings(max_tokens=16, epochs=2, patience=1, precision="float32")
    subject = trainer(toy.holdout(), settings=settings)
    result = toy.result_of(subject)
    assert (result.predicted[0] == toy.TAXONOMY.matrix(subject.split.tested)).mean() > 0.95

    folder = tmp_path / "model"
    save_model(folder, model := toy.model_of(subject, result), settings, {})
    before, after = (
        np.array([list(each.scores.values()) for each in one.predict(subject.split.tested)])
        for one in (model, load_model(folder))
    )
    assert after == pytest.approx(before, abs=1e-4)
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}

    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))
    with pytest.raises(InputError, match="damaged"):
        load_model(folder)


@pytest.mark.parametrize(
    ("kind", "head"), [(BertConfig, "random"), (ModernBertConfig, "random"), (BertConfig, "linear")]
)
def test_a_random_head_learns_by_steps_alone_and_is_saved(learner, kind, head, tmp_path):
    model = untrained(tmp_path / "base", kind)
    subject = learner(model=model, head=head, learning_rate=1e-2, epochs=12, max_tokens=48)
    fitted = subject.fit(TrainingSet.of(toy.patents(96), toy.TAXONOMY), 0, None, None)
    assert ((fitted.outputs(NEW)[0] > 0) == toy.TAXONOMY.matrix(NEW)).mean() > 0.9
    fitted.save(tmp_path / "saved")
    loaded = encoder.load(tmp_path / "saved", toy.TAXONOMY, None)
    assert loaded.outputs(NEW) == pytest.approx(fitted.outputs(NEW), abs=1e-5)
    assert loaded.outputs([]).shape == (1, 0, 4)


def test_one_variant_equals_its_twin_and_the_others_differ(learner):
    subject = learner(losses=tuple(LOSSES), learning_rate=1e-3)
    together = subject.fit(EXAMPLES, 1, None, None).outputs(NEW)
    assert len({variant.tobytes() for variant in together}) == len(subject.variants) == 6
    assert (subject.fit(EXAMPLES, 1, None, 2).outputs(NEW)[0] == together[2]).all()
    assert (subject.fit(EXAMPLES, 2, None, 2).outputs(NEW)[0] != together[2]).any()


def test_a_batch_cut_by_length_has_the_gradient_of_the_padded_one(learner):
    subject = learner(head="random", max_tokens=128, tokens_at_once=100)
    cut = [replace(each, abstract=each.abstract[: 20 * n]) for n, each in enumerate(NEW)]
    examples = replace(TrainingSet.of(cut, toy.TAXONOMY), weights=np.linspace(0.1, 2, len(cut)))
    network = subject.pretrained()
    objective = subject.prepare(network, examples, "bce")
    assert 2 < len(list(network.runtime.passes(objective.texts))) < len(cut)
    objective.backward(np.arange(len(cut)), network.runtime)

    weights = torch.tensor(examples.weights / examples.weights.mean()).float()[:, None]
    logits, targets = (
        network(*network.inputs(objective.texts)),
        torch.tensor(examples.labels).float(),
    )
    loss = binary_cross_entropy_with_logits(logits, targets, weights)
    expected = torch.autograd.grad(loss, list(network.parameters()))
    torch.testing.assert_close([each.grad for each in network.parameters()], list(expected))


def test_an_epoch_of_more_rows_repeats_them_evenly():
    objective = Objective(examples=replace(EXAMPLES, epoch_rows=30), texts=[[1]] * 12, losses=None)
    batches = list(objective.batches(8, np.random.default_rng(0)))
    assert [len(batch) for batch in batches] == [8, 8, 8, 6]
    assert sorted(np.bincount(np.concatenate(batches))) == [2] * 6 + [3] * 6


def test_interleaved_batches_are_pure_and_evenly_spread():
    late = np.arange(12) >= 4
    examples = replace(EXAMPLES, late=late, interleaved=True)
    batches = Objective(examples=examples, texts=[[1]] * 12, losses=None).batches(
        2, np.random.default_rng(0)
    )
    assert [late[batch].mean() for batch in batches] == [1, 0, 1, 1, 0, 1]


def test_interleaved_batches_keep_to_the_rows_of_an_epoch():
    examples = replace(EXAMPLES, late=np.arange(12) >= 4, interleaved=True, epoch_rows=30)
    objective = Objective(examples=examples, texts=[[1]] * 12, losses=None)
    assert sum(map(len, objective.batches(4, np.random.default_rng(0)))) == 30


def test_the_second_phase_has_its_own_rows_and_half_the_rate(learner):
    runtime, weight = learner().pretrained().runtime, torch.nn.Linear(1, 1, bias=False)
    seen = []

    def losses(rows):
        seen.append((sorted(rows), weight.weight.item()))
        return weight.weight.reshape(1).expand(len(rows))

    examples = replace(EXAMPLES, late=np.arange(12) >= 4)
    settings = EncoderSettings(epochs=2, learning_rate=0.1, warmup_share=0, weight_decay=0)
    objective = Objective(examples=examples, texts=[[1]] * 12, losses=losses)
    fine_tune(weight, objective, settings, runtime, seed=0, score=None)
    (first, start), (second, middle) = seen
    assert (first, second) == (list(range(4)), list(range(4, 12)))
    # Adam's first step is as long as the learning rate.
    assert (start - middle, middle - weight.weight.item()) == pytest.approx((0.1, 0.05), rel=1e-4)


@pytest.mark.parametrize("head", ["fitted", "linear", "random"])
def test_the_head_alone_moves_at_its_own_rate(learner, head):
    layer = "body.classifier" if head == "random" else "linear"

    def weights(rate):
        one_step = {"epochs": 1, "warmup_share": 0, "weight_decay": 0, "learning_rate": 1e-9}
        subject = learner(head=head, head_learning_rate=rate, **one_step)
        return subject.fit(EXAMPLES, 0, None, None).networks[0].state_dict()

    slow, fast = weights(None), weights(0.01)
    moved = {name: (fast[name] - slow[name]).abs().max().item() for name in slow}
    # Adam's first step is as long as the rate.
    expected = {f"{layer}.weight": 0.01, f"{layer}.bias": 0.01}
    assert {name: x for name, x in moved.items() if x} == pytest.approx(expected, rel=0.01)


def test_early_stopping_waits_and_goes_back_to_the_best_epoch(learner):
    subject, seen = learner(), []
    network = subject.pretrained()

    def score():
        seen.append(subject.reader.logits(network, NEW))
        return [0.1, 0.3, 0.2, 0.3, 0.9][len(seen) - 1]

    objective = subject.prepare(network, EXAMPLES, "bce")
    settings = EncoderSettings(epochs=5, patience=2, learning_rate=1e-3)
    fine_tune(network, objective, settings, network.runtime, seed=0, score=score)
    kept = subject.reader.logits(network, NEW)
    assert [(kept == each).all() for each in seen] == [False, True, False, False]


def test_stopping_scores_a_capped_sample_by_rank():
    asked = []

    def outputs(documents):
        asked.append(documents)
        return toy.TAXONOMY.matrix(documents) - 9.0

    settings = EncoderSettings(patience=1, stopping_patents=5)
    score = stopping_score(outputs, EXAMPLES, settings, "micro_f1")
    assert (score(), score(), len(asked[0]), asked[0]) == (1, 1, 5, asked[1])
    assert stopping_score(outputs, None, settings, "micro_f1") is None
    # One label's positive comes first and one's second. The third label has none.
    truth = np.array([[True, False, False], [False, True, False]])
    assert average_precision(np.array([[2.0] * 3, [1.0] * 3]), truth, "macro_f1") == 0.75


def test_a_nan_names_its_step_and_the_remedy(learner):
    with pytest.raises(TrainingError, match=r"step 2: the loss is NaN.*precision.*attention"):
        learner(learning_rate=1e30).fit(EXAMPLES, 0, None, None)


def test_a_nan_in_the_last_update_gives_no_model(learner, monkeypatch):
    def spoil(optimizer):
        optimizer.param_groups[0]["params"][0].data[-1] = float("nan")

    monkeypatch.setattr(torch.optim.AdamW, "step", spoil)
    with pytest.raises(TrainingError, match="step 1: the largest weight is NaN"):
        learner(epochs=1).fit(EXAMPLES, 0, None, None)


@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_used_only_where_it_is_native(learner, monkeypatch, native):
    monkeypatch.setattr("patsynth_core.hardware.cpu_has_bfloat16", lambda: native)
    auto, exact = (
        learner(precision=each, device="cpu", head="random").fit(EXAMPLES, 0, None, 0).outputs(NEW)
        for each in ("auto", "float32")
    )
    assert auto == pytest.approx(exact, abs=0.02)
    assert (auto != exact).any() == native


def test_unusable_models_and_devices_are_named(learner, tmp_path):
    with pytest.raises(SettingsError, match="512 tokens at most"):
        learner(max_tokens=600)
    with pytest.raises(SettingsError, match="no device cuda:99"):
        runtime.Runtime.of(ComputeSettings(device="cuda:99"))
    pickled = untrained(tmp_path, BertConfig)
    torch.save(AutoModel.from_pretrained(pickled).state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(SettingsError, match="needs safetensors weights"):
        learner(model=pickled).fit(EXAMPLES, 0, None, None)


def test_the_kind_chooses_the_settings():
    read = TypeAdapter(ClassifierSettings).validate_python
    assert read({}) == KernelRidgeSettings()
    assert read({"kind": "encoder", "losses": "focal"}) == EncoderSettings(losses=("focal",))
    with pytest.raises(ValidationError, match="kernel_ridge, encoder or instruction"):
        read({"kind": "forest"})
