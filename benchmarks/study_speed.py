"""The speed of the studies' two heaviest jobs, each beside a plain way to do it.

    python benchmarks/study_speed.py cells [--cells 1335]
    python benchmarks/study_speed.py fidelity [--samples 28000]

Real patents of the demo's table stand in for synthetic ones.
"""

import argparse
import resource
import time
from contextlib import chdir
from dataclasses import replace
from itertools import islice
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from sklearn.preprocessing import normalize

from harness import patsynth, project
from patsynth.project import Project, paths
from patsynth.project.params import editing
from patsynth.project.store import open_experiment
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_eval.fidelity.distances import median_gamma, squared_mmd
from patsynth_eval.fidelity.variety import variety
from patsynth_experiment.runs import Source, TrainingRun
from patsynth_experiment.training import train
from patsynth_readers.demo.download import demo_table
from patsynth_readers.demo.labels import demo_taxonomy
from table_corpus import table_patents

CORPUS_ROWS, BASELINE_CELLS = 378, 10


def timed(function):
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def cells(options):
    """Every cell has its own corpus of the laptop's size, and tunes four weights."""
    with TemporaryDirectory() as folder, chdir(folder):
        patsynth("init", ".", "--preset", "instant")
        with editing(paths.PARAMS) as params:
            params["grid"].update(ratios=[1], seeds=[0])
            params["executor"]["kind"] = "processes"
        for stage in ("code", "read", "split"):
            patsynth("stage", stage)
        experiment, random = open_experiment(project), Random()
        real, pool = experiment.prepared.split.trainable, experiment.prepared.pool
        rows = [replace(each, labels=random.choice(real).labels) for each in pool]

        def new_run():
            source = Source("a sample", lambda *_: random.sample(rows, CORPUS_ROWS))
            return TrainingRun("sample", (source,), "kernel_ridge", "1")

        serial = open_experiment(
            Project(
                project.folder, project.params.model_copy(update={"executor": ExecutorSettings()})
            )
        )
        train(serial, [new_run()], "Warming up")
        alone = timed(lambda: [train(serial, [new_run()], "Alone") for _ in range(BASELINE_CELLS)])
        alone, trials = alone / BASELINE_CELLS, [new_run() for _ in range(options.cells)]
        seconds = timed(lambda: train(experiment, trials, "Training"))
    print(
        f"{len(trials):,} cells in {seconds:.0f} s: {alone * len(trials) / seconds:.1f} times the "
        f"rate of one after another, each with a trainer of its own ({alone:.2f} s a cell)"
    )


def fidelity(options):
    patents = islice(table_patents(demo_table(), demo_taxonomy()), options.samples)
    texts = [each.text for each in patents]
    random = np.random.default_rng(0)
    real, other = (normalize(random.random((len(texts), 384), np.float32)) for _ in range(2))
    bleu = timed(lambda: variety(texts))
    mmd = timed(lambda: squared_mmd(real, other, median_gamma(real)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    words, smoothing = [text.lower().split() for text in texts], SmoothingFunction().method1
    one = timed(lambda: sentence_bleu(words[1:], words[0], smoothing_function=smoothing))
    products = timed(
        lambda: [(real[top : top + 2048] @ other.T).shape for top in range(0, len(real), 2048)]
    )
    print(
        f"Self-BLEU of {len(texts):,}: {bleu:.1f} s, what NLTK takes for {bleu / one:.1f} of them"
    )
    print(f"MMD: {mmd:.1f} s, {mmd / (3 * products):.2f} times its three bare matrix products")
    print(f"Peak memory: {peak:.2f} GB")


if __name__ == "__main__":
    jobs = {"cells": cells, "fidelity": fidelity}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--cells", type=int, default=1335)
    parser.add_argument("--samples", type=int, default=28_000)
    options = parser.parse_args()
    jobs[options.job](options)
