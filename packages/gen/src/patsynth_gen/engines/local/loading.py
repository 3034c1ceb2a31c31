"""A language model and its tokenizer, loaded without running their code."""

from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from patsynth_core.engine_settings import EngineSettings
from patsynth_core.hardware import choose_device, has_bfloat16
from patsynth_core.hub import loading

REMEDY = "Set `model` to the Hugging Face name or the folder of a causal language model."


def choose_dtype(name: str, device: torch.device) -> torch.dtype:
    if name != "auto":
        named: torch.dtype = getattr(torch, name)
        return named
    return torch.bfloat16 if has_bfloat16(device.type) else torch.float32


def load_model(settings: EngineSettings) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    device = choose_device(settings.device)
    dtype = choose_dtype(settings.dtype, device)
    with loading(settings.model, settings.revision, remedy=REMEDY) as source:
        model = AutoModelForCausalLM.from_pretrained(
            settings.model, dtype=dtype, use_safetensors=True, **source
        )
        return model.to(device).eval(), AutoTokenizer.from_pretrained(settings.model, **source)


def stop_tokens(model: Any, tokenizer: Any) -> list[int]:
    """The tokenizer's end of text, then those that the model adds."""
    configured = model.generation_config.eos_token_id
    others = configured if isinstance(configured, list) else [configured]
    return [t for t in dict.fromkeys([tokenizer.eos_token_id, *others]) if t is not None]
