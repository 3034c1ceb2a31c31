"""Small embedders on ONNX Runtime, which starts at once and needs no PyTorch.

The graph is built once from the publisher's safetensors, and kept in the cache. Each text runs
alone, so there is no padding, and its vector depends neither on the texts beside it nor on threads.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from patsynth_core.arrays import Floats
from patsynth_core.code import code_digest
from patsynth_core.files import cache_folder, replacing
from patsynth_core.hardware import usable_threads
from patsynth_core.onnx_embedder.weights import Bert, Inputs

FILES = ("config.json", "sentence_bert_config.json", "tokenizer.json", "model.safetensors")
# The outliers lie in the same channels for every text, so one is enough to find them.
SAMPLE = (
    "A method and a device for measuring the temperature of a fluid, in which a sensor sends a "
    "signal to a controller (12) that opens a valve."
)
LOWEST_COSINE = 0.995


def _session(graph: bytes) -> Any:
    # Without this, ONNX Runtime reports to its maker. It reads the variable as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.enable_mem_pattern = False  # It would keep a plan for every length of text.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _vector(session: Any, rows: Floats) -> Floats:
    return _unit(session.run(None, {"rows": rows[None]})[0])


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector), dtype="<f4")


class OnnxEmbedder:
    """A BERT model with mean pooling, in `folder`.

    `int8` is a wish: it is dropped if this processor gets the sample's vector wrong with it.
    """

    def __init__(self, folder: Path, *, int8: bool) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        limits = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._tokenizer.enable_truncation(limits["max_seq_length"])
        self._inputs = Inputs(folder)
        self._session = _session(self._graph(folder, int8))

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Unit vectors. This thread tokenises while the others multiply."""
        with ThreadPoolExecutor(usable_threads()) as threads:
            return np.array(list(threads.map(self._embedded, map(self._ids, texts))))

    def _embedded(self, ids: list[int]) -> Floats:
        return _vector(self._session, self._inputs(ids))

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text.strip()).ids)

    def _graph(self, folder: Path, int8: bool) -> bytes:
        """The one in the cache, whose name ends in its checksum, or else a new one."""
        made_of = f"{folder.resolve()} {int8} {code_digest(__name__)}"
        place, name = cache_folder() / "onnx", hashlib.sha256(made_of.encode()).hexdigest()[:16]
        for path in place.glob(f"{name}-*.onnx"):
            with suppress(OSError):
                if path.stem == f"{name}-{zlib.crc32(graph := path.read_bytes())}":
                    return graph
        graph = self._built(folder, int8)
        with suppress(OSError), replacing(place / f"{name}-{zlib.crc32(graph)}.onnx") as draft:
            draft.write_bytes(graph)
        return graph

    def _built(self, folder: Path, int8: bool) -> bytes:
        from patsynth_core.onnx_embedder.network import network

        bert, rows = Bert(folder), self._inputs(self._ids(SAMPLE))
        if int8:
            graph = network(bert, sample := bert.trace(rows))
            if _vector(_session(graph), rows) @ _unit(sample.vector) >= LOWEST_COSINE:
                return graph
        return network(bert, None)
