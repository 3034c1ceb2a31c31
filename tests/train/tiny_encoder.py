"""An encoder with random weights, small enough to train in a moment."""

import torch
from transformers import AutoModel, AutoTokenizer

from patsynth_core.settings import DEFAULT_EMBEDDER

TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}


def untrained(folder, kind):
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_EMBEDDER)
    torch.manual_seed(0)
    config = kind(vocab_size=len(tokenizer), num_attention_heads=2, pad_token_id=0, **TINY)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
