"""Rounds of review: whether the estimate follows the truth, and what review and more labels add.

    python benchmarks/few_labels.py CORPUS [--start 0] [--rounds 10 40 150 100] [--draws 0 1 ...]

Each draw takes 1,200 patents of train_all.csv, and starts with so many of them labelled.
 In each round, the sheet of `predict --to-review` is filled in with the true labels.
The truth is micro F1 on test.csv. `random` is what as many random labels would have given.
"""

import argparse
import csv
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

from harness import finished_run, micro_and_macro_f1, patsynth, project, run_stages, shipped_model
from patsynth import read_documents
from patsynth.suggest.last_run import last_accuracy
from patsynth_core.memo import stable_seed

POOL = 1200


def started(corpus, labelled, everything):
    known = {each.id for each in labelled}
    pool = [replace(each, labels=()) for each in everything if each.id not in known]
    return finished_run(corpus / "labels.csv", documents=labelled, unlabelled=pool)


def review(count, truth):
    """Returns the labels that were given."""
    sheet = Path(f"review-{len(list(Path().glob('review-*')))}.csv")
    patsynth("predict", "unlabelled.csv", "--to-review", count, "--out", sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"labels": ";".join(truth[row["id"]])} for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    patsynth("add", sheet)
    return {label for row in rows for label in truth[row["id"]]}


def figures(test):
    true, accuracy = micro_and_macro_f1(shipped_model(), test)[0], last_accuracy(project)
    if not accuracy:
        return {"truth": true}
    low, high = accuracy.interval
    row = {"truth": true, "estimate": accuracy.f1, "error": abs(accuracy.f1 - true)}
    row |= {"interval holds": low <= true <= high, "its width": high - low}
    if outlook := re.search(r"probably add (?:about (\S+)|little)", patsynth("status")):
        row["outlook"] = float(outlook[1] or 0)
    return row


def measure(corpus, draw, start, rounds):
    everything, test = (read_documents(corpus / f"{name}.csv") for name in ("train_all", "test"))
    everything = Random(draw).sample(everything, POOL)
    truth = {each.id: each.labels for each in everything}
    seen = {label for each in everything[:start] for label in each.labels}
    with started(corpus, everything[:start], everything):
        rows = {start: figures(test)}
        for count in rounds:
            seen |= review(count, truth)
            run_stages()
            rows[max(rows) + count] = figures(test) | {"labels seen": len(seen)}
    for count in list(rows)[1:]:
        rows[count]["by chance"] = len({x for each in everything[:count] for x in each.labels})
    with started(corpus, everything[: max(rows)], everything):
        rows[max(rows)]["random"] = micro_and_macro_f1(shipped_model(), test)[0]
    return rows


def main(corpus, start, rounds, draws):
    runs = []
    for draw in draws:
        # Otherwise the same patents would come first at random in every draw.
        with patch("patsynth_train.review.stable_seed", partial(stable_seed, draw)):
            runs.append(measure(corpus, draw, start, rounds))
    for count in runs[0]:
        names = dict.fromkeys(name for each in runs for name in each[count])
        means = {x: np.mean([each[count][x] for each in runs if x in each[count]]) for x in names}
        print(f"{count}: {', '.join(f'{name} {mean:.3g}' for name, mean in means.items())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--rounds", nargs="+", type=int, default=[10, 40, 150, 100])
    parser.add_argument("--draws", nargs="+", type=int, default=range(8))
    main(**vars(parser.parse_args()))
