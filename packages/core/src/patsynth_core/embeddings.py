"""Sentence embeddings, each computed once."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.errors import TrainingError
from patsynth_core.executor import open_executor
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Failure, Work
from patsynth_core.files import file_digest
from patsynth_core.memo import Memo, content_key
from patsynth_core.progress import progress
from patsynth_core.runtimes import runtime_for

Embed = Callable[[Sequence[str]], Floats]

TEXTS_PER_WRITE, TEXTS_HELD = 128, 10_000
TEXTS_PER_WORK, WORTH_WORKERS = 256, 512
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
        if len(self._latest) > TEXTS_HELD:
            self._latest = {text: self._latest[text] for text in texts if text in self._latest}
        if others := [text for text in texts if text not in self._latest]:
            self._latest |= self._vectors(others)
        return np.array([self._latest[text] for text in texts], dtype=np.float32)

    def _stored(self, text: str) -> Floats | None:
        value = self._memo and self._memo.get("embedding", content_key(self._identity, text))
        return np.frombuffer(value, "<f4") if value and _is_unit_vector(value) else None

    def _store(self, texts: Sequence[str], vectors: Floats) -> None:
        if self._memo:
            keys = (content_key(self._identity, text) for text in texts)
            self._memo.put("embedding", zip(keys, map(np.ndarray.tobytes, vectors), strict=True))

    def _vectors(self, texts: Sequence[str]) -> dict[str, Floats]:
        stored = {text: self._stored(text) for text in dict.fromkeys(texts)}
        vectors = {text: each for text, each in stored.items() if each is not None}
        missing = sorted((text for text in stored if text not in vectors), key=len)
        with progress("Embedding", len(missing), quiet=self._quiet or not missing) as advance:
            for start in range(0, len(missing), TEXTS_PER_WRITE):
                batch = missing[start : start + TEXTS_PER_WRITE]
                found = _encode(self.model, self._identity, len(missing), batch)
                vectors.update(zip(batch, found, strict=True))
                self._store(batch, found)
                advance(len(batch))
        return vectors

    def ahead(self, texts: Iterable[str], executor: ExecutorSettings) -> None:
        """Have the executor's workers put these texts' vectors in the memo, if they are many.

        A model in a folder stays here, since another node may lack that folder.
        """
        is_elsewhere = executor.address is not None and Path(self.model).is_dir()
        if executor.kind == "serial" or not self._memo or is_elsewhere:
            return
        missing = (text for text in texts if self._stored(text) is None)
        if len(first := list(islice(missing, WORTH_WORKERS))) < WORTH_WORKERS:
            return
        encode = partial(_encode, self.model, self._identity, TEXTS_PER_WORK)
        works = (Work("embedding", encode, batch) for batch in _batches(chain(first, missing)))
        with progress("Embedding", None) as advance, closing(open_executor(executor, 1)) as workers:
            for work, found in workers.run(works):
                if isinstance(found, Failure):
                    raise TrainingError(f"Embedding failed. {found.reason}")
                self._store(work.argument, found)
                advance(len(found))


def _batches(texts: Iterator[str]) -> Iterator[list[str]]:
    while batch := list(dict.fromkeys(islice(texts, TEXTS_PER_WORK))):
        yield batch


def _encode(model: str, identity: str, among: int, texts: Sequence[str]) -> Floats:
    return runtime_for(model, identity, among)(texts)
