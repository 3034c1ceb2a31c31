"""Embedders by F1 against time, with the default classifier and 300 labelled patents.

    python benchmarks/embedders.py CORPUS... [--embedders NAME ...]

The export is 300 unlabelled patents. F1 is on 400 of validation.csv, or by cross-validation for a
corpus without that file. Times are for embedding 100 patents of the first corpus.
"""

import argparse
import time
from pathlib import Path

from harness import finished_run, micro_and_macro_f1, shipped_model
from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER

EMBEDDERS = [DEFAULT_EMBEDDER, "ibm-granite/granite-embedding-small-english-r2"]


def seconds(name, corpus):
    embed, texts = (
        Embedder(name, quiet=True),
        [x.text for x in read_documents(corpus / "train_300.csv")],
    )
    embed(texts[:2])
    started = time.perf_counter()
    embed(texts[2:102])
    return time.perf_counter() - started


def f1(name, corpus):
    labelled, pool = (read_documents(corpus / f"{x}.csv") for x in ("train_300", "unlabelled"))
    labels = corpus / "labels.csv" if (corpus / "labels.csv").exists() else None
    sets = {"documents": labelled, "unlabelled": pool[:300]}
    with finished_run(labels, more=["--embedder", name], **sets) as metrics:
        if not (corpus / "validation.csv").exists():
            return metrics["best"].values()
        return micro_and_macro_f1(shipped_model(), read_documents(corpus / "validation.csv")[:400])


def main(corpora, embedders):
    usual = seconds(DEFAULT_EMBEDDER, corpora[0])
    for name in embedders:
        scores = ("{} {:.3f} / {:.3f}".format(each.name, *f1(name, each)) for each in corpora)
        print(
            f"{name}: {seconds(name, corpora[0]) / usual:.1f}x the time, {', '.join(scores)}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=lambda path: Path(path).absolute())
    parser.add_argument("--embedders", nargs="+", default=EMBEDDERS)
    main(**vars(parser.parse_args()))
