"""The fast paths give what the libraries that they stand in for give."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import toy
from patsynth_core import onnx_embedder, runtimes
from patsynth_core.hub import downloaded_folder
from patsynth_core.onnx_embedder import FILES, OnnxEmbedder
from patsynth_core.onnx_embedder.network import quantised
from patsynth_core.runtimes import open_embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.words import count_all, idf_of, tf_idf
from projects import run_stages, write_patents

TEXTS = [
    "Stent",
    "  Übertragung eines Signals, 信号の伝送 ",
    "A pump (4) moves blood through a filter, and a valve stops it. " * 40,
    *(each.text for each in toy.patents(5)),
]


@pytest.fixture(scope="module")
def folder():
    return downloaded_folder(DEFAULT_EMBEDDER, FILES)


@pytest.mark.slow
@pytest.mark.parametrize(("int8", "lowest"), [(False, 0.99999), (True, 0.995)])
def test_vectors_agree_with_sentence_transformers(folder, int8, lowest):
    expected = open_embedder(DEFAULT_EMBEDDER).encode(TEXTS, normalize_embeddings=True)
    assert (OnnxEmbedder(folder, int8=int8)(TEXTS) * expected).sum(axis=1).min() > lowest


@pytest.mark.slow
def test_bfloat16_vectors_agree_with_float32(folder, monkeypatch):
    monkeypatch.setattr(runtimes, "cpu_has_bfloat16", lambda: True)
    rounded = runtimes.runtime_for(DEFAULT_EMBEDDER, "on PyTorch")(TEXTS)
    assert 0.999 < (OnnxEmbedder(folder, int8=False)(TEXTS) * rounded).sum(axis=1).min() < 1 - 1e-6


def test_int8_products_cannot_overflow_16_bits():
    weight = np.random.default_rng(0).normal(size=(200, 384)).astype(np.float32)
    weight[:2] = [[1], [-1]]
    levels, steps = quantised(weight)
    pairs = levels.astype(int).reshape(200, -1, 2)
    assert 255 * np.maximum(pairs, 0).sum(axis=-1).max() < 2**15
    assert 255 * np.minimum(pairs, 0).sum(axis=-1).min() >= -(2**15)
    assert np.abs(levels - weight / steps[:, None]).max() <= 0.5
    assert np.abs(levels).max(axis=1).min() >= 63


def test_int8_passes_its_check_on_this_processor(folder):
    exact, rounded = (OnnxEmbedder(folder, int8=each)(TEXTS) for each in (False, True))
    assert 0.995 < (exact * rounded).sum(axis=1).min() < 1 - 1e-5


def test_a_vector_depends_neither_on_its_batch_nor_on_a_damaged_graph(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(onnx_embedder, "cache_folder", lambda: tmp_path)
    together = OnnxEmbedder(folder, int8=True)(TEXTS)
    [graph] = tmp_path.rglob("*.onnx")
    with graph.open("r+b") as file:
        file.seek(-3_000_000, 2)
        file.write(bytes(100_000))
    again = OnnxEmbedder(folder, int8=True)
    assert np.array_equal(together, np.concatenate([again([each]) for each in TEXTS]))


@pytest.mark.parametrize("sublinear", [False, True])
def test_tf_idf_is_scikit_learns(sublinear):
    texts = [*TEXTS[2:], "Übertragung, 5 µm² of ﬁlm", "", "a"]
    words, counts = count_all(texts)
    expected = TfidfVectorizer(vocabulary=words, sublinear_tf=sublinear).fit_transform(texts)
    found = tf_idf(counts, idf_of(counts), sublinear=sublinear)
    assert found.toarray() == pytest.approx(expected.toarray(), abs=1e-6)


def test_a_round_and_a_prediction_import_nothing_heavy(toy_project):
    project = toy_project("--preset", "instant", validation=None, test=None)
    write_patents(project / "new.csv", toy.patents(2, seed=77))
    run_stages(project)
    probe = """
import pathlib, sys
from patsynth.cli import main
for line in ["code", "read", "split", "llm", "train kernel_ridge", "model", "verdict"]:
    main(["stage", *line.split()], standalone_mode=False)
main(["predict", "new.csv"], standalone_mode=False)
pathlib.Path("modules").write_text(" ".join(sys.modules))
"""
    subprocess.run([sys.executable, "-c", probe], cwd=project, check=True, capture_output=True)
    heavy = {"torch", "sklearn", "matplotlib", "transformers", "httpx2", "scipy.stats"}
    assert not heavy & set((project / "modules").read_text().split())
