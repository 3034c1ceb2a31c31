import json
from contextlib import closing

import pytest
import torch
import transformers

from engines.asking import SCHEMA, answers, numbered, request, texts
from engines.servers import SMALL_MODEL
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError, SettingsError
from patsynth_core.memo import Memo
from patsynth_gen.engines import open_engine
from patsynth_gen.engines.local.batch import Batch
from patsynth_gen.engines.local.loading import choose_dtype
from patsynth_gen.engines.local.prefixes import prefix_paths

pytestmark = pytest.mark.slow

FLOAT32 = {"device": "cpu", "dtype": "float32"}
TINY = {
    "vocab_size": 49152,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.3,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "pad_token_id": 2,
}
GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
# With whether each suits the fast decoder.
ARCHITECTURES = {
    "llama": (GROUPED, True),
    "qwen2": (GROUPED, True),
    "qwen3": (GROUPED, True),
    "mistral": (GROUPED | {"sliding_window": 16}, False),
    "gemma2": (GROUPED, False),
    "bloom": ({}, False),
}


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)


@pytest.fixture(scope="module")
def smol(tmp_path_factory):
    memo = Memo(tmp_path_factory.mktemp("smol") / "memo.sqlite")
    settings = EngineSettings(model=SMALL_MODEL, batch_size=4, context_length=400, **FLOAT32)
    with closing(memo), closing(open_engine(settings, memo)) as engine:
        yield engine


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory, tokenizer):
    """Saves a small model of a real architecture, with random weights."""

    def save(kind):
        folder = tmp_path_factory.mktemp(kind)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, **TINY, **ARCHITECTURES[kind][0])
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="module")
def tiny_llama(tiny_model):
    return str(tiny_model("llama"))


def plain_greedy(name, requests):
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    for asked in requests:
        chat = [{"role": "user", "content": asked.prompt}]
        text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        inputs = tokenizer(text + asked.reply_start, return_tensors="pt")
        output = model.generate(**inputs, do_sample=False, max_new_tokens=asked.max_tokens)
        new = output[0, inputs.input_ids.shape[1] :]
        yield asked.reply_start + tokenizer.decode(new, skip_special_tokens=True)


def branching_requests(**changes):
    """Prefixes long and short, shared and not, with replies that end at different steps."""
    stems = ["stent " * 300, "stent " * 100 + "valve " * 150, "drill", "crown and bridge"]
    return [
        request(stem + tail, max_tokens=3 + 5 * seed % 11, seed=seed, **changes)
        for seed, (stem, tail) in enumerate((s, t) for s in stems for t in ("", "", " of steel"))
    ]


def test_greedy_output_equals_plain_generate(smol):
    examples = "Example: a stent of nitinol wire that expands in an artery. " * 6
    requests = [
        request(f"{examples}Now describe {thing}.", temperature=0, max_tokens=length)
        for thing, length in (("a valve", 12), ("a dental drill", 5), ("a valve seat", 9))
    ] + [
        request("Name a patent.", reply_start="Title:", temperature=0, max_tokens=10),
        request("What is the capital of France?", temperature=0, max_tokens=20),
    ]
    completions = answers(smol, requests)

    assert [c.text for c in completions] == list(plain_greedy(SMALL_MODEL, requests))
    assert (completions[0].finish, completions[0].completion_tokens) == ("length", 12)
    assert completions[3].text.startswith("Title: ")
    assert completions[4].finish == "stop"


def test_replies_follow_their_schema_beside_free_text(smol):
    held = [request(schema=SCHEMA, max_tokens=40, seed=seed) for seed in (1, 2)]
    begun = request(schema=SCHEMA, max_tokens=40, reply_start='{"title": "Valve')
    *whole, cut, free = answers(smol, [*held, begun, request(schema=SCHEMA), request()])

    for completion in whole:
        assert completion.finish == "stop"
        assert list(json.loads(completion.text)) == ["title", "field"]
        assert json.loads(completion.text)["field"] in ("dentistry", "surgery")
    assert json.loads(whole[2].text)["title"].startswith("Valve")
    assert cut.finish == "length"
    assert not free.text.startswith("{")


def test_a_schema_that_cannot_be_enforced_is_reported(smol):
    with pytest.raises(GenerationError, match="schema cannot be enforced"):
        answers(smol, [request(schema={"type": "colour"})])


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_every_architecture_equals_plain_generate(engine_with, tiny_model, capsys, kind):
    folder, requests = str(tiny_model(kind)), branching_requests(temperature=0)

    found = texts(engine_with(model=folder, batch_size=5, **FLOAT32), requests)

    assert found == list(plain_greedy(folder, requests))
    assert ("using plain batches" not in capsys.readouterr().err) is ARCHITECTURES[kind][1]


@pytest.mark.parametrize("limit", [{"batch_size": 1}, {"cache_gb": 1e-4}, {"cache_gb": 1e-9}])
def test_a_sample_depends_on_its_seed_and_not_on_its_batch(
    engine_with, tiny_llama, tmp_path, limit
):
    requests = branching_requests(top_k=20, top_p=0.9)
    together = texts(engine_with(model=tiny_llama, **FLOAT32), requests)
    with closing(Memo(tmp_path / "other.sqlite")) as memo:
        engine = open_engine(EngineSettings(model=tiny_llama, **limit, **FLOAT32), memo)
        assert texts(engine, requests) == together
    assert together[0][:10] != together[1][:10]


def test_bfloat16_uses_the_fast_decoder(engine_with, tiny_llama, capsys):
    engine = engine_with(model=tiny_llama, device="cpu", dtype="bfloat16")
    assert all(texts(engine, branching_requests()))
    assert "using plain batches" not in capsys.readouterr().err


def test_a_shared_prefix_passes_through_the_model_once(engine_with, tiny_llama, monkeypatch):
    engine = engine_with(model=tiny_llama, batch_size=2, **FLOAT32)
    answers(engine, [request()])
    passed, forward = [], Batch._forward
    monkeypatch.setattr(
        Batch, "_forward", lambda self, new, *rest: passed.extend(new) or forward(self, new, *rest)
    )

    completions = answers(engine, [request("valve " * 200, seed=seed) for seed in range(6)])

    written = sum(completion.completion_tokens for completion in completions)
    assert len(passed) == completions[0].prompt_tokens - 1 + written


def test_segments_spell_each_prompt_and_hold_each_prefix_once():
    prompts = [[1, 2, 3], [1, 2], [1, 2, 3], [1, 4], [], [5, 2]]
    paths = prefix_paths(prompts)
    assert [[token for s in path for token in s.tokens] for path in paths] == prompts
    assert sum(len(s.tokens) for s in {s for path in paths for s in path}) == 6


def test_a_long_prompt_fails_alone_until_the_context_grows(engine_with, tiny_llama):
    requests = [request("valve " * 100), request()]
    small = engine_with(model=tiny_llama, context_length=100)
    assert [c.finish for c in answers(small, requests)] == ["prompt_too_long", "length"]
    assert small.is_remembered(requests[0])

    large = engine_with(model=tiny_llama, context_length=400)
    assert [c.finish for c in answers(large, requests)] == ["length", "length"]
    assert large.usage.requests == 1


def test_stopping_early_keeps_the_whole_finished_batch(engine_with, tiny_llama):
    engine = engine_with(model=tiny_llama, batch_size=3)
    next(engine.complete(numbered(9)))
    assert sum(map(engine.is_remembered, numbered(9))) == 3
    assert len(answers(engine, numbered(9))) == engine.usage.requests == 9


@pytest.mark.parametrize("kind", ["llama", "bloom"])
def test_a_token_cap_stops_either_decoder(engine_with, tiny_model, kind):
    engine = engine_with(model=str(tiny_model(kind)), max_total_tokens=100)
    with pytest.raises(GenerationError, match="on 2 requests, and 7 are left"):
        answers(engine, numbered(9))
    assert engine.usage.prompt_tokens + engine.usage.completion_tokens <= 100


@pytest.mark.parametrize(
    "template",
    [
        None,
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        "{{ messages[0].content }}",
    ],
)
def test_a_model_without_a_system_role_reads_the_text_anyway(engine_with, tiny_model, template):
    folder = tiny_model("llama")
    (folder / "chat_template.jinja").unlink()
    if template:
        (folder / "chat_template.jinja").write_text(template)
    requests = [request("b", system="a"), request("a\n\nb")]
    with_system, merged = answers(engine_with(model=str(folder)), requests)
    assert with_system == merged


def test_pickled_weights_are_not_loaded(engine_with, tiny_model):
    folder = tiny_model("llama")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(SettingsError, match=r"(?s)Cannot load the model.*safetensors weights"):
        answers(engine_with(model=str(folder)), [request()])


def test_a_models_own_code_is_not_run(engine_with, tmp_path):
    classes = {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(SettingsError, match="Cannot load the model"):
        answers(engine_with(model=str(tmp_path)), [request()])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("capabilities", "dtype"),
    [({"avx2": True}, torch.float32), ({"avx512_bf16": True}, torch.bfloat16)],
)
def test_bfloat16_is_chosen_only_where_the_processor_has_it(monkeypatch, capabilities, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    assert choose_dtype("auto", torch.device("cpu")) == dtype
