"""What each part of the kernel ridge classifier is worth on validation data.

    python benchmarks/ablations.py CORPUS...

One half of validation.csv tunes and the other is scored, then the reverse. test.csv is not read.
"""

import sys
from pathlib import Path

import numpy as np

import harness  # noqa: F401  (it sets where the memo is)
from harness import project
from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_eval.metrics import score
from patsynth_experiment.trainer import Trainer
from patsynth_readers import read_taxonomy
from patsynth_train.settings import KernelRidgeSettings

CHANGES = {
    "Default": {},
    "No guess from names": {"name_weights": 0},
    "No words of names": {"name_word_weights": 0},
    "No neighbours": {"neighbour_share": 0},
    "No TF-IDF": {"tfidf_weights": 0},
    "With self-training": {"self_training": True},
}


def measure(corpus, training, **change):
    def read(name):
        return read_documents(corpus / f"{name}.csv")

    taxonomy, validation = read_taxonomy(str(corpus / "labels.csv")), read("validation")
    halves, scores = (validation[::2], validation[1::2]), []
    for tuning, scored in (halves, halves[::-1]):
        split = split_documents([read(training)], SplitSettings(), validation=tuning, test=scored)
        trainer = Trainer(
            settings=KernelRidgeSettings(**change),
            metric="micro_f1",
            taxonomy=taxonomy,
            split=split,
            real=split.trainable,
            pool=read("unlabelled"),
            added=[],
            embed=Embedder(DEFAULT_EMBEDDER, project.open_memo()),
        )
        found = score(
            taxonomy.matrix(split.tested), trainer.run(trainer.rows.blocks(), 0).predicted
        )
        scores.append([found.micro_f1, found.macro_f1])
    return "{:.3f} / {:.3f}".format(*np.mean(scores, axis=0))


if __name__ == "__main__":
    columns = [(Path(each), name) for each in sys.argv[1:] for name in ("train_few", "train_300")]
    print(" | ".join(["", *(f"{corpus.name}, {name}" for corpus, name in columns)]))
    for title, change in CHANGES.items():
        print(" | ".join([title, *(measure(*column, **change) for column in columns)]), flush=True)
