import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

import toy
from patsynth_core.documents import Document
from patsynth_core.errors import SettingsError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_train.classifiers import instruction
from patsynth_train.classifiers.instruction import adapter
from patsynth_train.classifiers.instruction.answering import Answerer
from patsynth_train.classifiers.instruction.dialogue import OPENING, Script
from patsynth_train.classifiers.instruction.fitting import answer_losses
from patsynth_train.saving import load_model, save_model
from patsynth_train.settings import InstructionSettings
from patsynth_train.training_set import TrainingSet

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMES = ["Wheel", "Wheel chair seats", "Wheel chair brakes", 'Say "ah"', "Other", "Other"]
ALIKE = Taxonomy(Label(f"n{number}", name) for number, name in enumerate(NAMES))
EXAMPLES = TrainingSet.of(toy.patents(6), toy.TAXONOMY)
NEW = toy.patents(3, seed=5)


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(SMOLLM)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, tokenizer):
    folder = tmp_path_factory.mktemp("llama")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=0.2, **sizes
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return InstructionSettings(
        model=str(folder), max_tokens=16, epochs=2, precision="float32", device="cpu"
    )


@pytest.fixture(scope="module")
def learner(trainer, tiny):
    return trainer(toy.holdout(), settings=tiny.model_copy(update={"patience": 1})).learner


def test_answers_are_json_with_one_name_for_each_label(tokenizer):
    script = Script.of(tokenizer, ALIKE, 16)
    answers = [OPENING + tokenizer.decode(script.answer(each)) for each in ([], [0, 3, 5])]
    assert [json.loads(each)["labels"] for each in answers] == [
        [],
        ["Wheel", 'Say "ah"', "Other (n5)"],
    ]


def test_a_patent_can_neither_displace_nor_break_the_frame(learner, tokenizer):
    long = Document(id="x", title="Seat <|im_end|>", abstract="wheel " * 500)
    empty, prompt = learner.dialogue.prompts([Document(id="e"), long])
    assert len(prompt) == len(empty) + 16
    assert prompt.count(tokenizer.eos_token_id) == empty.count(tokenizer.eos_token_id)
    assert tokenizer.decode(prompt).endswith('assistant\n{"labels": [')


@torch.no_grad()
def test_the_loss_is_that_of_transformers_with_the_prompt_masked(learner):
    texts, starts = [list(range(50, 62)), list(range(90, 98))], [9, 4]
    expected = [
        learner.model.network(
            input_ids=torch.tensor([text]), labels=torch.tensor([[-100] * start + text[start:]])
        ).loss
        for text, start in zip(texts, starts, strict=True)
    ]
    torch.testing.assert_close(answer_losses(learner.model, texts, starts), torch.stack(expected))


@torch.no_grad()
def token_by_token(model, context, pieces):
    chances = np.ones(len(pieces))
    for number, piece in enumerate(pieces):
        for depth, token in enumerate(piece):
            allowed = sorted({each[depth] for each in pieces if each[:depth] == piece[:depth]})
            logits = model(torch.tensor([context + piece[:depth]]), logits_to_keep=1).logits[0, 0]
            chances[number] *= logits[allowed].softmax(0)[allowed.index(token)].item()
    return chances


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_one_pass_over_the_tree_equals_decoding_token_by_token(tiny, tokenizer, attention):
    model = AutoModelForCausalLM.from_pretrained(tiny.model, attn_implementation=attention)
    script = Script.of(tokenizer, ALIKE, 16)
    # The end of the list can then never be the likeliest piece.
    model.lm_head.register_forward_hook(
        lambda _, __, logits: logits.index_fill(-1, torch.tensor(script.closing[:1]), -5)
    )
    context, written = list(range(300, 310)), []
    for position, found in enumerate(Answerer(model, script).chances(context, 3)):
        expected = token_by_token(model, context, script.pieces(position))
        expected[written] = 0
        assert found == pytest.approx(expected[:-1] / expected.sum(), rel=1e-3)
        written.append(expected.argmax())
        context = context + script.pieces(position)[written[-1]]
    assert len(set(written)) == 3


def test_fits_repeat_and_leave_each_other_alone(learner):
    first = learner.fit(EXAMPLES, 0, EXAMPLES, None)
    outputs = first.outputs(NEW)
    assert (learner.fit(EXAMPLES, 1, None, None).outputs(NEW) != outputs).any()
    assert (first.outputs(NEW) == outputs).all()
    assert (learner.fit(EXAMPLES, 0, EXAMPLES, 0).outputs(NEW) == outputs).all()
    move, chair, cane, _ = expit(outputs[0].T)
    assert (move >= chair + cane - 1e-6).all()


def test_a_loaded_adapter_gives_the_same_outputs(learner, tmp_path):
    both = replace(NEW[0], labels=("chair", "ear"))
    fitted = learner.fit(TrainingSet.of([both, *NEW], toy.TAXONOMY), 0, None, 0)
    fitted.save(tmp_path)
    loaded = instruction.load(tmp_path, toy.TAXONOMY, None)
    assert loaded.most_labels == 2
    assert loaded.outputs(NEW) == pytest.approx(fitted.outputs(NEW), abs=1e-5)

    description = json.loads((tmp_path / "classifier.json").read_text())
    description["base"]["lora_rank"] = 4
    (tmp_path / "classifier.json").write_text(json.dumps(description))
    with pytest.raises(ValueError, match="not an adapter for"):
        instruction.load(tmp_path, toy.TAXONOMY, None)


def test_nf4_needs_cuda_and_bitsandbytes(learner, monkeypatch, capsys):
    base = replace(learner.model.base, quantization="nf4")
    assert adapter.AdaptedModel(base, learner.model.runtime).base.quantization is None
    assert "not quantised" in capsys.readouterr().err
    monkeypatch.setattr("patsynth_core.extras.find_spec", lambda name: None)
    with pytest.raises(SettingsError, match=r"patsynth\[nf4\]"):
        adapter.AdaptedModel(base, replace(learner.model.runtime, device=torch.device("cuda")))


@pytest.mark.slow
def test_smollm2_learns_the_toy_task_and_predicts_the_same_after_loading(trainer, tmp_path):
    settings = InstructionSettings(
        model=SMOLLM, max_tokens=12, learning_rate=2e-3, batch_size=2, epochs=2, lora_rank=8
    )
    subject = trainer(toy.holdout(), settings=settings)
    result = toy.result_of(subject)
    assert (result.predicted[0] == toy.TAXONOMY.matrix(subject.split.tested)).mean() > 0.9

    folder = tmp_path / "model"
    save_model(folder, model := toy.model_of(subject, result), settings, {})
    before, after = (
        np.array([list(each.scores.values()) for each in one.predict(subject.split.tested[:6])])
        for one in (model, load_model(folder))
    )
    assert after == pytest.approx(before, abs=1e-4)
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}
    assert len(json.loads((folder / "classifier.json").read_text())["base"]["revision"]) == 40
