"""Opening a pretrained or saved model. Nothing in it is run or unpickled."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer

from patsynth_core.errors import SettingsError
from patsynth_core.hub import loading
from patsynth_train.settings import FineTuningSettings

WEIGHTS, DESCRIPTION, TOKENIZER = "classifier.safetensors", "classifier.json", "tokenizer.json"
REMEDY = "Check the classifier's `model`. Some older ones need `attention: eager`."


def open_weights(auto_class: Any, model: str, revision: str | None, **options: Any) -> Any:
    with loading(model, revision, remedy=REMEDY) as source:
        return auto_class.from_pretrained(model, use_safetensors=True, **source, **options)


def open_tokenizer(settings: FineTuningSettings) -> Any:
    with loading(settings.model, settings.revision, remedy=REMEDY) as source:
        config = AutoConfig.from_pretrained(settings.model, **source)
        tokenizer = AutoTokenizer.from_pretrained(settings.model, **source)
        tokenizer.backend_tokenizer.no_padding()
        tokenizer.backend_tokenizer.no_truncation()
    positions = getattr(config, "max_position_embeddings", settings.max_tokens)
    if settings.max_tokens > (most := min(positions, tokenizer.model_max_length)):
        raise SettingsError(f"{settings.model} reads {most} tokens at most: lower `max_tokens`.")
    return tokenizer


def saved_tokenizer(folder: Path) -> Tokenizer:
    text = (folder / TOKENIZER).read_text(encoding="utf-8")
    try:
        return Tokenizer.from_str(text)
    except Exception as error:  # tokenizers raises nothing narrower.
        raise ValueError(f"{TOKENIZER}: {error}") from error
