"""How an embedder that knows only English reads other languages.

The multilingual model embeds such a text, and a rotation turns its vector into the English model's
space. The rotation is fitted to both models' vectors for a list of technical terms (orthogonal
Procrustes). So it depends on no project, and keeps every cosine between two foreign texts.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from patsynth_core.arrays import Floats, unit_rows
from patsynth_core.code import code_digest
from patsynth_core.errors import SettingsError
from patsynth_core.files import cache_folder, replacing
from patsynth_core.hub import downloaded_folder
from patsynth_core.memo import content_key
from patsynth_core.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER

# The sizes of the English vocabularies: BERT's two, MPNet's, SciBERT's, BERT for Patents',
# RoBERTa's and ModernBERT's. A model that was tuned from one of these keeps its size.
ENGLISH_VOCABULARIES = frozenset({28996, 30522, 30527, 31090, 39859, 50265, 50368})
# Some models, such as E5, put all texts in one narrow cone. The mean of their vectors is this long.
NARROW_CONE = 0.7


def knows_only_english(model: str) -> bool:
    """Whether a model, given by name or folder, has one of the known English vocabularies."""
    if model in (DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER):
        return model == DEFAULT_EMBEDDER
    folder = Path(model) if Path(model).is_dir() else downloaded_folder(model, ["config.json"])
    with suppress(FileNotFoundError):
        config = json.loads((folder / "config.json").read_bytes())
        return config.get("vocab_size") in ENGLISH_VOCABULARIES
    return False


def require_multilingual_model() -> None:
    """Download it if need be, or raise an error that says what it is for."""
    from patsynth_core.onnx_embedder import FILES

    try:
        downloaded_folder(MULTILINGUAL_EMBEDDER, FILES)
    except SettingsError as error:
        raise SettingsError(
            f"Text that is not in English needs a second model, of 480 MB. {error}\nConnect once, "
            "copy that model's folder from another machine's Hugging Face cache, or export English "
            "translations."
        ) from error


@dataclass(frozen=True)
class Rotation:
    """A map of the multilingual model's unit vectors to those of another model."""

    matrix: Floats
    offset: Floats

    @classmethod
    def between(cls, sources: Floats, targets: Floats) -> "Rotation":
        """The one that brings each source closest to its target.

        Targets in a narrow cone are matched around their mean, and in their spread.
        """
        source_mean, target_mean, scale = sources.mean(axis=0), targets.mean(axis=0), 1.0
        if is_narrow := np.linalg.norm(target_mean) > NARROW_CONE:
            sources, targets = sources - source_mean, targets - target_mean
            scale = float(np.linalg.norm(targets) / np.linalg.norm(sources))
        left, _, right = np.linalg.svd(sources.T.astype(np.float64) @ targets, full_matrices=False)
        matrix = (scale * left @ right).astype(np.float32)
        return cls(matrix, is_narrow * (target_mean - source_mean @ matrix))

    def __call__(self, vector: Floats) -> Floats:
        return unit_rows(vector @ self.matrix + self.offset)


def technical_terms() -> list[str]:
    text = Path(__file__).with_name("technical_terms.txt").read_text(encoding="utf-8")
    return sorted({term for line in text.splitlines() for term in line.split(", ")})


def rotation_to(identity: str, embed_both: Callable[[Sequence[str]], list[Floats]]) -> Rotation:
    """The rotation for a model, which is fitted once and kept in this machine's cache.

    `embed_both` gives the vectors of the multilingual model, and then those of this one.
    """
    terms = technical_terms()
    name = content_key(identity, terms, code_digest(__name__))[:16]
    path = cache_folder() / "rotations" / f"{name}.safetensors"
    with suppress(OSError, SafetensorError, TypeError):
        return Rotation(**load_file(path))
    rotation = Rotation.between(*embed_both(terms))
    with suppress(OSError), replacing(path) as draft:
        save_file(asdict(rotation), draft)
    return rotation
