"""The released model against the project's: its F1, and how well its patents can be guessed.

    python benchmarks/released_model.py CORPUS [--sets train_few train_300]

CORPUS is as for accuracy.py, and may lack labels.csv and validation.csv. The guesser has a patent's
text and labels, and says whether the model was trained on it. Training and test patents count
alike, so chance is 0.5. Each guess gets the cut that is best for it, which flatters the guesser.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_curve

from harness import finished_run, micro_and_macro_f1, project, shipped_model
from patsynth import read_documents
from patsynth.release.model import write_released_model
from patsynth_train.saving import load_model


def nearest_vector(model, patents):
    """The cosine with the nearest of the vectors that the model stores."""
    stored = [model.topic.known, model.classifier.support, model.classifier.space.patents]
    return (model.embed([each.text for each in patents]) @ np.concatenate(stored).T).max(axis=1)


def confidence(model, patents):
    """The log likelihood of a patent's true labels, per label that it has."""
    chances = np.array([list(each.scores.values()) for each in model.predict(patents)])
    truth, chances = model.taxonomy.matrix(patents), chances.clip(1e-4, 1 - 1e-4)
    return np.log(np.where(truth, chances, 1 - chances)).sum(axis=1) / truth.sum(axis=1).clip(1)


def accuracy(guess, model, members, others):
    is_member = [True] * len(members) + [False] * len(others)
    false, true, _ = roc_curve(is_member, guess(model, [*members, *others]))
    return ((true + 1 - false) / 2).max()


def main(corpus, sets):
    def read(name):
        return read_documents(path) if (path := corpus / f"{name}.csv").exists() else []

    labels = path if (path := corpus / "labels.csv").exists() else None
    given = {name: read(name) for name in ("unlabelled", "validation", "test")}
    for name in sets:
        members = read(name)
        with finished_run(labels, more=["--negatives"], documents=members, **given):
            write_released_model(Path("released"), project, with_patents=False)
            released = load_model(Path("released"), project.open_memo())
            for title, model in {"project's": shipped_model(), "released": released}.items():
                micro, macro = micro_and_macro_f1(model, given["test"])
                by_vector, by_confidence = (
                    accuracy(each, model, members, given["test"])
                    for each in (nearest_vector, confidence)
                )
                print(
                    f"{name}, {title}: F1 {micro:.3f} / {macro:.3f}, guessed by vector "
                    f"{by_vector:.2f} and by confidence {by_confidence:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--sets", nargs="+", default=["train_few", "train_300"])
    main(**vars(parser.parse_args()))
