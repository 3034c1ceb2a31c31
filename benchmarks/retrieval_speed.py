"""Searching and scoring with embeddings in the memo, against the bare product and top-k.

    python benchmarks/retrieval_speed.py [DOCUMENTS]...

Vectors and labels are random, so hardly two documents have the same labels.
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo, content_key
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_retrieval.benchmark import Benchmark
from patsynth_retrieval.metrics import DEPTH
from patsynth_retrieval.retrievers import dense
from patsynth_retrieval.settings import RelevanceSettings

QUERIES, WIDTH, BLOCK = 2000, 384, 250
TAXONOMY = Taxonomy(Label(str(number), str(number)) for number in range(64))


def timed(function, repeats=1):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def collection(count):
    random = np.random.default_rng(0)
    vectors = random.standard_normal((count, WIDTH), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    labels = random.integers(len(TAXONOMY), size=(count, 4)).astype(str).tolist()
    documents = [
        Document(id=str(row), title=f"{row} " + "word " * 20, labels=tuple(own[: 2 + row % 3]))
        for row, own in enumerate(labels)
    ]
    return documents, vectors


def bare(vectors):
    for start in range(0, QUERIES, BLOCK):
        np.argpartition(vectors[start : start + BLOCK] @ vectors.T, -DEPTH, axis=1)


def search_and_score(documents, retriever):
    family_of = {each.id: row // 2 for row, each in enumerate(documents)}
    benchmark = Benchmark.by_labels(
        documents[:QUERIES], documents, family_of, TAXONOMY, RelevanceSettings()
    )
    return benchmark.score(benchmark.search(retriever(benchmark), benchmark.real), benchmark.real)


def from_memo(documents, vectors):
    with TemporaryDirectory() as folder:
        memo = Memo(Path(folder) / "memo.sqlite")
        keys = (content_key("random", each.text) for each in documents)
        memo.put("embedding", zip(keys, map(np.ndarray.tobytes, vectors), strict=True))
        return timed(
            lambda: search_and_score(documents, lambda b: b.retriever(Embedder("random", memo)))
        )[0]


def measure(count, *, small):
    documents, vectors = collection(count)
    retriever, repeats = dense(vectors[:QUERIES], vectors), 3 if small else 1
    seconds = {
        "in memory": timed(lambda: search_and_score(documents, lambda _: retriever), repeats)[0]
    }
    if small:
        seconds["from the memo"] = from_memo(documents, vectors)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    baseline, _ = timed(lambda: bare(vectors), repeats)
    times = ", ".join(f"{name} {s:.2f} s ({s / baseline:.2f}x)" for name, s in seconds.items())
    print(f"{count:,} documents: bare {baseline:.2f} s, {times}, peak so far {peak:.2f} GB")


if __name__ == "__main__":
    for count in list(map(int, sys.argv[1:])) or [42_000, 420_000]:
        measure(count, small=count <= 100_000)
