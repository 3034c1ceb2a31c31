"""BERT as an ONNX graph, from one text's input rows to the mean of its last layer.

In int8, all of a matrix shares 256 levels, and a few outliers would take most of them: the cosine
with the exact vector would be 0.995. Two changes that are exact in real numbers bring it to 0.999.
A layer norm's outlying channels are shrunk and their weights grown (SmoothQuant), and each token
is scaled by its own peak after the activation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from patsynth_core.arrays import Floats
from patsynth_core.onnx_embedder.graph import Graph
from patsynth_core.onnx_embedder.weights import Bert, Trace

USUAL_CHANNELS = 0.9
# GELU is never below -0.17, so a peak plus this is positive.
ABOVE_LOWEST_GELU = np.array([0.2], dtype=np.float32)


@dataclass(frozen=True)
class _Normed:
    """A layer norm's output is `rows` times `gain` plus `bias`, which what follows folds in."""

    rows: str
    gain: Floats
    bias: Floats


class _Builder:
    def __init__(self, bert: Bert, sample: Trace | None) -> None:
        self.graph, self._bert, self._sample = Graph(), bert, sample

    def normed(self, rows: str, name: str) -> _Normed:
        gain, bias = self._bert.pair(name)
        shrink = np.ones_like(gain)
        if self._sample:
            peaks = self._sample.peaks[name]
            usual = np.sort(peaks)[int(USUAL_CHANNELS * len(peaks))]
            shrink /= np.sqrt(np.maximum(1, peaks / usual))
        rows = self.graph.add("LayerNormalization", rows, shrink, epsilon=self._bert.epsilon)
        return _Normed(rows, gain / shrink, bias)

    def layer(self, state: _Normed, name: str) -> _Normed:
        add, pair = self.graph.add, self._bert.pair
        projected = self._from_normed(state, *self._bert.projections(name))
        parts = self.graph.add_with_results(3, "Split", projected, axis=-1)
        mixed = add("com.microsoft.MultiHeadAttention", *parts, num_heads=self._bert.heads)
        weight, bias = pair(f"{name}.attention.output.dense")
        change = self._linear(mixed, weight, bias + state.bias)
        state = self._added(state, change, f"{name}.attention.output.LayerNorm")

        wide = self._from_normed(state, *pair(f"{name}.intermediate.dense"))
        weight, bias = pair(f"{name}.output.dense")
        change = self._from_activation(add("com.microsoft.Gelu", wide), weight, bias + state.bias)
        return self._added(state, change, f"{name}.output.LayerNorm")

    def _added(self, state: _Normed, change: str, norm: str) -> _Normed:
        add = self.graph.add
        return self.normed(add("Add", add("Mul", state.rows, state.gain), change), norm)

    def _from_normed(self, state: _Normed, weight: Floats, bias: Floats) -> str:
        return self._linear(state.rows, weight * state.gain, bias + weight @ state.bias)

    def _from_activation(self, rows: str, weight: Floats, bias: Floats) -> str:
        if not self._sample:
            return self._linear(rows, weight, bias)
        add = self.graph.add
        peak = add("Add", add("ReduceMax", rows, axes=[-1]), ABOVE_LOWEST_GELU)
        scaled = self._linear(add("Mul", rows, add("Reciprocal", peak)), weight, bias * 0)
        return add("Add", add("Mul", scaled, peak), bias)

    def _linear(self, rows: str, weight: Floats, bias: Floats) -> str:
        add = self.graph.add
        if not self._sample:
            return add("Add", add("MatMul", rows, weight.T), bias)
        levels, steps = quantised(weight)
        return add("com.microsoft.DynamicQuantizeMatMul", rows, levels.T, steps, "", bias)


def quantised(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """A matrix in int8, and the size of a level in each row.

    Without VNNI, a processor adds each two neighbouring products in 16 bits. An input is at most
    255, so that cannot overflow while the two weights add up to at most 128.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    steps = np.abs(np.hstack([weight, pairs])).max(axis=1) / 127
    return np.rint(weight / steps[:, None]).astype(np.int8), steps


def network(bert: Bert, sample: Trace | None) -> bytes:
    """In float32, or in int8 with a `sample` that shows where the outliers are."""
    builder = _Builder(bert, sample)
    add = builder.graph.add
    state = builder.normed("rows", "embeddings.LayerNorm")
    for layer in bert.layers:
        state = builder.layer(state, layer)
    mean = add("ReduceMean", state.rows, axes=[0, 1], keepdims=0)
    vector = add("Add", add("Mul", mean, state.gain), state.bias)
    return builder.graph.serialised("rows", vector)
