"""Sentence embeddings, each computed once."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.files import file_digest
from patsynth_core.memo import Memo, content_key
from patsynth_core.progress import progress
from patsynth_core.runtimes import Embed as Embed
from patsynth_core.runtimes import open_embedder as open_embedder
from patsynth_core.runtimes import runtime_for

TEXTS_PER_WRITE = 128
MODEL_FILES = (".json", ".safetensors", ".txt", ".model", ".jinja")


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
                vectors.update(zip(batch, self._encode(batch, len(missing)), strict=True))
                if self._memo:
                    rows = ((keys[text], vectors[text].tobytes()) for text in batch)
                    self._memo.put("embedding", rows)
                advance(len(batch))
        return vectors

    def _encode(self, texts: list[str], among: int) -> Floats:
        return runtime_for(self.model, self._identity, among)(texts)
