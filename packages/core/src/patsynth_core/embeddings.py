"""Sentence embeddings, each computed once."""

import shutil
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.errors import SettingsError
from patsynth_core.files import file_digest
from patsynth_core.hardware import cpu_has_bfloat16
from patsynth_core.hub import loading
from patsynth_core.memo import Memo, content_key
from patsynth_core.progress import progress

Embed = Callable[[Sequence[str]], Floats]

TEXTS_PER_WRITE = 128
# On a CPU, small batches stay in the cache and need little padding.
CPU_BATCH, ACCELERATOR_BATCH = 8, 128
MODEL_FILES = (".json", ".safetensors", ".txt", ".model", ".jinja")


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


@lru_cache(maxsize=2)
def _load(model: str, identity: str) -> Any:
    return open_embedder(model)


def embedder_files(folder: Path) -> list[Path]:
    """What a model in a folder is made of, relative to that folder."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(
        path
        for path in found
        if path.suffix in MODEL_FILES and not any(part.startswith(".") for part in path.parts)
    )


@cache
def _file_digest(path: Path, *version: int) -> str:
    return file_digest(path)


def embedder_identity(model: str) -> str:
    """What results are remembered under: a model's name, but a folder's content."""
    folder = Path(model)
    if not folder.is_dir():
        return model
    digests = {}
    for name in embedder_files(folder):
        status = (path := folder.absolute() / name).stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        digests[name.as_posix()] = _file_digest(path, *version)
    return content_key(digests)


def copy_embedder(source: Path, target: Path) -> None:
    for name in embedder_files(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def _is_unit_vector(value: bytes) -> bool:
    """Finds what was damaged in a memo of format 1, before its entries got checksums."""
    vector = np.frombuffer(value, "<f4", count=len(value) // 4)
    with np.errstate(all="ignore"):
        return len(value) % 4 == 0 and bool(abs(vector @ vector - 1) < 1e-5)


class Embedded:
    """The vectors of the texts that it was given, for a worker that has no memo."""

    def __init__(self, texts: Sequence[str], embed: Embed) -> None:
        self._row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        self._vectors = embed(list(self._row_of))

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self._vectors[[self._row_of[text] for text in texts]]


class Embedder:
    """Texts to unit vectors. The model is loaded only for a text that was never embedded."""

    def __init__(self, model: str, memo: Memo | None = None, *, quiet: bool = False) -> None:
        self.model, self._memo, self._quiet = model, memo, quiet
        self._identity = embedder_identity(model)
        self._latest: dict[str, Floats] = {}

    def __call__(self, texts: Sequence[str]) -> Floats:
        if not all(text in self._latest for text in texts):
            self._latest = self._vectors(texts)
        return np.array([self._latest[text] for text in texts], dtype=np.float32)

    def _vectors(self, texts: Sequence[str]) -> dict[str, Floats]:
        keys = {text: content_key(self._identity, text) for text in texts}
        stored = {text: self._memo and self._memo.get("embedding", keys[text]) for text in keys}
        vectors = {
            text: np.frombuffer(value, "<f4")
            for text, value in stored.items()
            if value and _is_unit_vector(value)
        }
        missing = sorted((text for text in keys if text not in vectors), key=len)
        with progress("Embedding", len(missing), quiet=self._quiet or not missing) as advance:
            for start in range(0, len(missing), TEXTS_PER_WRITE):
                batch = missing[start : start + TEXTS_PER_WRITE]
                vectors.update(zip(batch, self._encode(batch), strict=True))
                if self._memo:
                    rows = ((keys[text], vectors[text].tobytes()) for text in batch)
                    self._memo.put("embedding", rows)
                advance(len(batch))
        return vectors

    def _encode(self, texts: list[str]) -> Floats:
        import torch

        model = _load(self.model, self._identity)
        on_cpu = model.device.type == "cpu"
        with torch.autocast("cpu", torch.bfloat16, enabled=on_cpu and cpu_has_bfloat16()):
            batch_size = CPU_BATCH if on_cpu else ACCELERATOR_BATCH
            vectors = model.encode(
                texts, batch_size=batch_size, convert_to_tensor=True, show_progress_bar=False
            )
        return np.asarray(torch.nn.functional.normalize(vectors.float()).cpu(), dtype="<f4")
