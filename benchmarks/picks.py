"""Validation micro / macro F1 with 500 more labelled patents, by how they are picked.

    python benchmarks/picks.py CORPUS [--labels FILE]

FILE has a model's labels for unlabelled.csv. Without it, the true ones in train_all.csv stand in.
Each figure is the mean over four samples of the pool, tuned on half of the validation patents and
scored on the other half.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

import harness  # noqa: F401  # It says where the memo lies.
from harness import project
from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_eval.metrics import score
from patsynth_experiment.sources import MODEL_LABELLED
from patsynth_experiment.trainer import Trainer
from patsynth_gen.picking import covering_order, name_order, picking_order
from patsynth_readers import read_taxonomy
from patsynth_readers.model_labels import read_model_labels
from patsynth_readers.settings import ReadSettings
from patsynth_train.settings import KernelRidgeSettings

BUDGET = 500


def main(corpus, labels):
    own, pool, validation = (
        read_documents(corpus / f"{name}.csv") for name in ("train_few", "unlabelled", "validation")
    )
    taxonomy, ids = read_taxonomy(str(corpus / "labels.csv")), {each.id for each in pool}
    source = labels or str(corpus / "train_all.csv")
    rows = [x for x in read_model_labels(source, ReadSettings(), taxonomy, pool)[0] if x.id in ids]
    settings = KernelRidgeSettings(synthetic_weights=1, tfidf_weights=1, penalties=0.5)
    embed = Embedder(settings.embedder, project.open_memo(), quiet=True)
    names, scores = embed([taxonomy[each].name for each in taxonomy.leaves]), defaultdict(list)
    halves = validation[::2], validation[1::2]
    for tuning, scored in (halves, halves[::-1]):
        split = split_documents([own], SplitSettings(), validation=tuning, test=scored)
        given = {"split": split, "real": split.trainable, "pool": pool, "added": rows}
        trainer = Trainer(
            settings=settings, metric="micro_f1", taxonomy=taxonomy, embed=embed, **given
        )
        for seed in range(4):
            drawn = np.random.default_rng(seed).permutation(len(rows))[: int(0.9 * len(rows))]
            vectors = embed([rows[each].text for each in drawn])
            orders = {
                "At random": np.arange(len(drawn)),
                "Covering the pool": covering_order(vectors),
                "By label name": name_order(covering_order(vectors), vectors, names),
                "Both in turn": picking_order(vectors, names),
            }
            for name, order in orders.items():
                picked = [rows[each] for each in drawn[order[:BUDGET]]]
                result = trainer.run(trainer.rows.blocks([(MODEL_LABELLED, picked)]), 0)
                found = score(taxonomy.matrix(split.tested), result.predicted)
                scores[name].append((found.micro_f1, found.macro_f1))
    for name, found in scores.items():
        print("{}: {:.3f} / {:.3f}".format(name, *np.mean(found, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--labels")
    main(**vars(parser.parse_args()))
