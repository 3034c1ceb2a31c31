"""What it would cost to sort by words first, and to embed only the patents that stay doubtful.

    python benchmarks/first_pass.py CORPUS...

The first pass is ridge regression on TF-IDF. It learns from 300 labelled patents, and from the
shipped model's labels for the unlabelled ones. F1 is on validation.csv.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.metrics import f1_score

from harness import finished_run, shipped_model
from patsynth import read_documents
from patsynth_train.review import doubt
from patsynth_train.thresholds import DecisionRule

SHARES = (0, 0.25, 0.5, 0.75, 1)


def main(corpus):
    names = ("train_300", "unlabelled", "validation")
    labelled, pool, held_out = (read_documents(corpus / f"{each}.csv") for each in names)
    with finished_run(corpus / "labels.csv", documents=labelled, unlabelled=pool):
        model = shipped_model()
        taxonomy, taught = model.taxonomy, model.predict(pool)
        full = taxonomy.matrix(model.predict(held_out))
    truth, labels = taxonomy.matrix(held_out), taxonomy.matrix([*labelled, *taught])
    words = TfidfVectorizer(sublinear_tf=True)
    rows = words.fit_transform(each.text for each in (*labelled, *pool))
    ridge = RidgeCV((0.3, 1, 3), scoring="r2", store_cv_results=True).fit(rows, labels * 1.0)
    left_out = ridge.cv_results_[..., ridge.alphas.index(ridge.alpha_)]
    decision = DecisionRule.tuned(left_out, labels, "micro_f1")
    outputs = ridge.predict(words.transform(each.text for each in held_out))
    order = np.argsort(-doubt(decision.scores(outputs, taxonomy)))
    for share in SHARES:
        given, embedded = decision.labels(outputs, taxonomy), order[: round(share * len(order))]
        given[embedded] = full[embedded]
        print(f"{corpus.name}, {share:.0%} embedded: {f1_score(truth, given, average='micro'):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=lambda path: Path(path).absolute())
    for each in parser.parse_args().corpora:
        main(each)
