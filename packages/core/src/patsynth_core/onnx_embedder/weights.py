"""A BERT model's weights, as its publisher saved them, and a plain pass through them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from patsynth_core.arrays import Floats

TOKENS = "embeddings.word_embeddings.weight"


@dataclass(frozen=True)
class Trace:
    """A text's mean token, and for each layer norm the largest size of each of its channels."""

    vector: Floats
    peaks: dict[str, Floats]


class Inputs:
    """The first layer's rows for a text. The table of tokens, of up to 400 MB, stays on disk."""

    def __init__(self, folder: Path) -> None:
        self._arrays = safe_open(folder / "model.safetensors", "numpy")
        self._tokens = self._arrays.get_slice(TOKENS)
        places, kinds = (
            self._arrays.get_tensor(f"embeddings.{name}_embeddings.weight")
            for name in ("position", "token_type")
        )
        self._places = places + kinds[0]

    def __call__(self, ids: list[int]) -> Floats:
        rows = np.concatenate([self._tokens[token : token + 1] for token in ids])
        return np.asarray(rows + self._places[: len(ids)])


class Bert:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.layers = [f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])]
        with safe_open(folder / "model.safetensors", "numpy") as arrays:
            names = set(arrays.keys()) - {TOKENS}
            self._arrays = {name: arrays.get_tensor(name) for name in names}

    def pair(self, name: str) -> tuple[Floats, Floats]:
        """The weight and bias of a linear layer or a layer norm."""
        return self._arrays[f"{name}.weight"], self._arrays[f"{name}.bias"]

    def projections(self, layer: str) -> tuple[Floats, Floats]:
        """The query, key and value layers as one."""
        pairs = [self.pair(f"{layer}.attention.self.{x}") for x in ("query", "key", "value")]
        weight, bias = map(np.concatenate, zip(*pairs, strict=True))
        return weight, bias

    def trace(self, rows: Floats) -> Trace:
        peaks = {}

        def linear(rows: Floats, weight: Floats, bias: Floats) -> Floats:
            return rows @ weight.T + bias

        def normed(rows: Floats, name: str) -> Floats:
            rows = rows - rows.mean(axis=1, keepdims=True)
            rows /= np.sqrt(rows.var(axis=1, keepdims=True) + self.epsilon)
            peaks[name], (gain, bias) = np.abs(rows).max(axis=0), self.pair(name)
            return np.asarray(rows * gain + bias)

        rows = normed(rows, "embeddings.LayerNorm")
        for layer in self.layers:
            projected = linear(rows, *self.projections(layer)).reshape(len(rows), 3, self.heads, -1)
            query, key, value = projected.transpose(1, 2, 0, 3)
            scores = query @ key.mT / query.shape[-1] ** 0.5
            shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
            mixed = (shares @ value / shares.sum(axis=-1, keepdims=True)).transpose(1, 0, 2)
            rows += linear(mixed.reshape(rows.shape), *self.pair(f"{layer}.attention.output.dense"))
            rows = normed(rows, f"{layer}.attention.output.LayerNorm")
            wide = linear(rows, *self.pair(f"{layer}.intermediate.dense"))
            wide *= (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide))) / 2  # GELU
            rows += linear(wide, *self.pair(f"{layer}.output.dense"))
            rows = normed(rows, f"{layer}.output.LayerNorm")
        return Trace(rows.mean(axis=0), peaks)
