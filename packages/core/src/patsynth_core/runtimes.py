"""Which runtime turns texts into vectors.

Their vectors agree, so a memo or a saved model from one serves all: see docs/classifiers.md.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.errors import SettingsError
from patsynth_core.extras import require_extra
from patsynth_core.hardware import cpu_has_bfloat16, cpu_has_int8
from patsynth_core.hub import cached_folder, downloaded_folder, loading
from patsynth_core.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER

Runtime = Callable[[Sequence[str]], Floats]

# BERT models with mean pooling whose int8 vectors were compared with the library's.
ON_ONNX = (DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER)
# On a CPU, small batches stay in the cache and need little padding.
CPU_BATCH, ACCELERATOR_BATCH = 8, 128
LIBRARY_FILES = (
    "modules.json",
    "config.json",
    "sentence_bert_config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "1_Pooling/config.json",
)
_LOADING = threading.Lock()


def runtime_for(model: str, identity: str) -> Runtime:
    """What embeds texts with a model. `identity` changes when a folder's content does.

    The two default models stay on the processor even beside a GPU, on which they were never run.
    """
    with _LOADING:
        if model in ON_ONNX and identity == model:
            return _on_onnx(model, cpu_has_int8())
        return _on_pytorch(model, identity)


def check_runtime(model: str) -> None:
    """Raise an error if this installation cannot run the embedder."""
    if model not in ON_ONNX:
        require_extra("local", f"The embedder {model}")


@lru_cache(maxsize=2)
def _on_onnx(model: str, int8: bool) -> Runtime:
    from patsynth_core.onnx_embedder import FILES, OnnxEmbedder

    folder = downloaded_folder(model, FILES)
    try:
        return OnnxEmbedder(folder, int8=int8)
    except Exception as error:  # The tokenizer and safetensors share no narrower base.
        raise SettingsError(
            f"Cannot load the model {model}: {error}\nIf its download is damaged, delete "
            f"{folder.parent.parent} and try again."
        ) from error


@lru_cache(maxsize=2)
def _on_pytorch(model: str, identity: str) -> Runtime:
    import torch

    loaded = _from_cache(model) or open_embedder(model)
    if on_cpu := loaded.device.type == "cpu":
        loaded.float()  # Weights in bfloat16 are very slow on a processor that lacks it.

    def embed(texts: Sequence[str]) -> Floats:
        with torch.autocast("cpu", torch.bfloat16, enabled=on_cpu and cpu_has_bfloat16()):
            batch_size = CPU_BATCH if on_cpu else ACCELERATOR_BATCH
            vectors = loaded.encode(
                list(texts), batch_size=batch_size, convert_to_tensor=True, show_progress_bar=False
            )
        return np.asarray(torch.nn.functional.normalize(vectors.float()).cpu(), dtype="<f4")

    return embed


def _from_cache(model: str) -> Any:
    """A downloaded model, opened as a folder. By its name, the hub is asked about each file."""
    if folder := cached_folder(model, LIBRARY_FILES):
        with suppress(SettingsError):
            return open_embedder(str(folder))
    return None


def open_embedder(model: str) -> Any:
    """A new sentence-transformers model, from a name or a folder."""
    from sentence_transformers import SentenceTransformer

    import_module("patsynth_core.bidirectional_llama")
    if Path(model).is_dir() and (pickled := _pickled_weights(Path(model))):
        raise SettingsError(
            f"{pickled} is a pickle, which is never loaded. Save it as safetensors."
        )
    with loading(model, remedy="Name a sentence-transformers model as the embedder.") as source:
        return SentenceTransformer(model, model_kwargs={"use_safetensors": True}, **source)


def _pickled_weights(folder: Path) -> Path | None:
    """The modules after the transformer fall back to a pickle, whatever they are asked for."""
    pickles = folder.rglob("pytorch_model.bin")
    return next((each for each in pickles if not any(each.parent.glob("*.safetensors"))), None)
