import json

import torch
from transformers import AutoTokenizer, LlamaConfig, LlamaModel

from patsynth_core.runtimes import open_embedder
from patsynth_core.settings import DEFAULT_EMBEDDER


def test_an_embedder_of_nemotrons_form_reads_both_ways_without_its_own_code(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_EMBEDDER)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    llama = LlamaModel(LlamaConfig(vocab_size=len(tokenizer), num_attention_heads=2, **sizes))
    llama.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    own = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    config = json.loads((tmp_path / "config.json").read_text())
    config |= {"model_type": "llama_bidirec", "auto_map": own, "pooling": "avg"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("raise SystemExit")

    texts = ["a stent", "a much longer text, so that the first is padded"]
    tokens = tokenizer(texts[0], return_tensors="pt").input_ids
    everything = torch.zeros(1, 1, tokens.shape[1], tokens.shape[1])
    expected = llama(tokens, attention_mask=everything).last_hidden_state.mean(dim=1)[0]
    embedder = open_embedder(str(tmp_path))
    for batch in (texts[:1], texts):
        found = embedder.encode(batch, convert_to_tensor=True)[0]
        assert torch.allclose(found, expected, atol=1e-5)
