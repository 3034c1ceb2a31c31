"""Sentence embeddings, each computed once."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, cached_property, partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.errors import SettingsError, TrainingError
from patsynth_core.executor import open_executor
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Failure, Work
from patsynth_core.files import file_digest
from patsynth_core.languages import ENGLISH, NAMES, language_of
from patsynth_core.memo import Memo, content_key
from patsynth_core.multilingual import (
    Rotation,
    knows_only_english,
    require_multilingual_model,
    rotation_to,
)
from patsynth_core.progress import note, progress
from patsynth_core.runtimes import ON_ONNX, check_runtime, runtime_for
from patsynth_core.settings import MULTILINGUAL_EMBEDDER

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
    """Texts to unit vectors. A model is loaded only for a text that was never embedded.

    If `model` knows only English, other languages go to the multilingual model, and their vectors
    are rotated into the space of `model`.
    """

    def __init__(self, model: str, memo: Memo | None = None, *, quiet: bool = False) -> None:
        check_runtime(model)
        self.model = model
        self._own = ModelVectors(model, memo, quiet=quiet)
        self._multilingual = ModelVectors(MULTILINGUAL_EMBEDDER, memo, quiet=quiet)
        self._latest: dict[str, Floats] = {}

    def __call__(self, texts: Sequence[str]) -> Floats:
        if len(self._latest) > TEXTS_HELD:
            self._latest = {text: self._latest[text] for text in texts if text in self._latest}
        foreign: list[str] = []
        new = dict.fromkeys(text for text in texts if text not in self._latest)
        own = list(self._own_texts(new, foreign))
        if foreign:
            rotate, vectors = self._rotation, self._multilingual.by_text(foreign)
            self._latest |= {text: rotate(vector) for text, vector in vectors.items()}
        if own:
            self._latest |= self._own.by_text(own)
        return np.array([self._latest[text] for text in texts], dtype=np.float32)

    def ahead(self, texts: Iterable[str], executor: ExecutorSettings) -> None:
        """Have the executor's workers put these texts' vectors in the memo, if they are many."""
        foreign: list[str] = []
        self._own.ahead(self._own_texts(texts, foreign), executor)
        if foreign:
            require_multilingual_model()
            self._multilingual.ahead(foreign, executor)

    def reads(self, language: str) -> bool:
        """Whether its vectors mean something. A model that we do not know is trusted."""
        if language == ENGLISH:
            return True
        if self._knows_only_english:
            return language in NAMES and self._has_multilingual_model
        return language in NAMES or self.model != MULTILINGUAL_EMBEDDER

    def _own_texts(self, texts: Iterable[str], foreign: list[str]) -> Iterator[str]:
        """Yield the texts that `model` reads itself, and append the others to `foreign`."""
        for text in texts:
            if language_of(text) != ENGLISH and self._knows_only_english:
                foreign.append(text)
            else:
                yield text

    @cached_property
    def _knows_only_english(self) -> bool:
        return knows_only_english(self.model)

    @cached_property
    def _has_multilingual_model(self) -> bool:
        try:
            require_multilingual_model()
        except SettingsError as error:
            note(f"Warning: only the patents in English are sorted. {error}")
            return False
        return True

    @cached_property
    def _rotation(self) -> Rotation:
        def embed_both(terms: Sequence[str]) -> list[Floats]:
            note("Preparing to read other languages than English. This is done once.")
            return [ModelVectors(each)(terms) for each in (MULTILINGUAL_EMBEDDER, self.model)]

        require_multilingual_model()
        return rotation_to(self._own.identity, embed_both)


class ModelVectors:
    """One model's vectors for texts in whatever language, by way of the memo."""

    def __init__(self, model: str, memo: Memo | None = None, *, quiet: bool = False) -> None:
        self.model, self._memo, self._quiet = model, memo, quiet
        self.identity = embedder_identity(model)

    def __call__(self, texts: Sequence[str]) -> Floats:
        vectors = self.by_text(texts)
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def _stored(self, text: str) -> Floats | None:
        value = self._memo and self._memo.get("embedding", content_key(self.identity, text))
        return np.frombuffer(value, "<f4") if value and _is_unit_vector(value) else None

    def _store(self, texts: Sequence[str], vectors: Floats) -> None:
        if self._memo:
            keys = (content_key(self.identity, text) for text in texts)
            self._memo.put("embedding", zip(keys, map(np.ndarray.tobytes, vectors), strict=True))

    def by_text(self, texts: Sequence[str]) -> dict[str, Floats]:
        stored = {text: self._stored(text) for text in dict.fromkeys(texts)}
        vectors = {text: each for text, each in stored.items() if each is not None}
        missing = sorted((text for text in stored if text not in vectors), key=len)
        with progress("Embedding", len(missing), quiet=self._quiet or not missing) as advance:
            for start in range(0, len(missing), TEXTS_PER_WRITE):
                batch = missing[start : start + TEXTS_PER_WRITE]
                found = _encode(self.model, self.identity, batch)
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
        encode = partial(_encode, self.model, self.identity)
        gpus = int(self.model not in ON_ONNX)
        works = (Work("embedding", encode, batch) for batch in _batches(chain(first, missing)))
        with progress("Embedding", None) as advance, closing(open_executor(executor, gpus)) as pool:
            for work, found in pool.run(works):
                if isinstance(found, Failure):
                    raise TrainingError(f"Embedding failed. {found.reason}")
                self._store(work.argument, found)
                advance(len(found))


def _batches(texts: Iterator[str]) -> Iterator[list[str]]:
    while batch := list(dict.fromkeys(islice(texts, TEXTS_PER_WORK))):
        yield batch


def _encode(model: str, identity: str, texts: Sequence[str]) -> Floats:
    return runtime_for(model, identity)(texts)
