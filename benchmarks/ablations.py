"""What each part of the kernel ridge classifier is worth on validation data.

    python benchmarks/ablations.py CORPUS...

One half of validation.csv tunes and the other is scored, then the reverse. test.csv is not read.
Co-occurrence and averaging are not in the product: these rows show why.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

import harness  # noqa: F401  (it sets where the memo is)
from harness import project
from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_eval.metrics import score
from patsynth_experiment.trainer import Trainer
from patsynth_readers import read_taxonomy
from patsynth_retrieval.pairs import co_label_pairs
from patsynth_retrieval.settings import EmbedderSettings
from patsynth_retrieval.tuning import plan_steps, tune, tuning_key
from patsynth_train.settings import KernelRidgeSettings


class Adjusted(Trainer):
    def _outputs(self, *arguments):
        by_round, fit = super()._outputs(*arguments)
        return [
            replace(each, validation=self.adjusted(each.validation), test=self.adjusted(each.test))
            for each in by_round
        ], fit


class WithCooccurrence(Adjusted):
    """Each label lends a fifth of its output to those that go with it in the training set."""

    def adjusted(self, outputs):
        labels = self.taxonomy.matrix(self.real).astype(np.float32)
        return 0.8 * outputs + 0.2 * outputs @ normalize(labels.T @ labels, "l1")


class Averaged(Adjusted):
    """The mean of all variants, in place of the best."""

    def adjusted(self, outputs):
        return outputs.mean(axis=0, keepdims=True)


TUNED = "tuned"
CHANGES = {
    "Default": {},
    "No guess from names": {"name_weights": 0},
    "No words of names": {"name_word_weights": 0},
    "No neighbours": {"neighbour_share": 0},
    "No TF-IDF": {"tfidf_weights": 0},
    "With self-training": {"self_training": True},
    "With label co-occurrence": {"kind_of_trainer": WithCooccurrence},
    "Variants averaged": {"kind_of_trainer": Averaged},
    "With a tuned embedder": {"embedder": TUNED},
}


def tuned_embedder(split, taxonomy):
    settings = EmbedderSettings()
    pairs = co_label_pairs(split.trainable, taxonomy, {}, settings.pairs, settings.seed)
    steps = plan_steps(pairs, settings)
    folder = project.tuned_models / tuning_key(steps, settings)
    if not folder.exists():
        tune(steps, settings, folder, "Tuning")
    return str(folder)


def measure(corpus, training, kind_of_trainer=Trainer, embedder=DEFAULT_EMBEDDER, **change):
    def read(name):
        return read_documents(corpus / f"{name}.csv")

    taxonomy, validation = read_taxonomy(str(corpus / "labels.csv")), read("validation")
    halves, scores = (validation[::2], validation[1::2]), []
    for tuning, scored in (halves, halves[::-1]):
        split = split_documents([read(training)], SplitSettings(), validation=tuning, test=scored)
        model = tuned_embedder(split, taxonomy) if embedder == TUNED else embedder
        trainer = kind_of_trainer(
            settings=KernelRidgeSettings(embedder=model, **change),
            metric="micro_f1",
            taxonomy=taxonomy,
            split=split,
            real=split.trainable,
            pool=read("unlabelled"),
            added=[],
            embed=Embedder(model, project.open_memo()),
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
