"""From 300 random labelled patents: how good the estimate is, and what --to-review is worth.

    python benchmarks/few_labels.py CORPUS [--draws 0 1 2 3 4]

Each draw takes 300 patents of train_all.csv and leaves the rest unlabelled. `mixed` is test.csv
with as many patents of other fields from the demo's table, which have no label.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from harness import finished_run, micro_and_macro_f1, patsynth, shipped_model
from patsynth import read_documents
from patsynth_readers import read_taxonomy
from patsynth_readers.demo.corpus import table_patents
from patsynth_readers.demo.download import demo_table

LABELLED, MORE = 300, 100


def other_fields(taxonomy, count):
    classes = {label[:3] for label in taxonomy.ids}
    patents = table_patents(demo_table(), taxonomy)
    others = [each for each in patents if not any(code[:3] in classes for code in each.codes)]
    Random(0).shuffle(others)
    return others[:count]


def run_on(corpus, labelled, everything):
    known = {each.id for each in labelled}
    pool = [replace(each, labels=()) for each in everything if each.id not in known]
    return finished_run(corpus / "labels.csv", documents=labelled, unlabelled=pool)


def measure(corpus, draw, everything, test, others):
    shuffled = Random(draw).sample(everything, len(everything))
    labelled = shuffled[:LABELLED]
    with run_on(corpus, labelled, everything) as metrics:
        model = shipped_model()
        row = {"estimate": metrics["best"]["micro_f1"], "test": micro_and_macro_f1(model, test)[0]}
        row["error"] = abs(row["estimate"] - row["test"])
        row["mixed"] = micro_and_macro_f1(model, test + others)[0]
        for name, patents in (("test", test), ("other", others)):
            row[f"{name} off topic"] = np.mean([each.off_topic for each in model.predict(patents)])
        patsynth("predict", "unlabelled.csv", "--to-review", MORE, "--out", "review.jsonl")
        picked = {json.loads(line)["id"] for line in Path("review.jsonl").read_text().splitlines()}
    additions = {
        "random": shuffled[LABELLED : LABELLED + MORE],
        "review": [each for each in everything if each.id in picked],
    }
    for name, added in additions.items():
        with run_on(corpus, labelled + added, everything):
            row[f"{name} micro"], row[f"{name} macro"] = micro_and_macro_f1(shipped_model(), test)
    return row


def main(corpus, draws):
    everything, test = (read_documents(corpus / f"{name}.csv") for name in ("train_all", "test"))
    others, rows = other_fields(read_taxonomy(str(corpus / "labels.csv")), len(test)), []
    for draw in draws:
        rows.append(measure(corpus, draw, everything, test, others))
        print(
            draw, ", ".join(f"{name} {value:.3f}" for name, value in rows[-1].items()), flush=True
        )
    print(
        "mean", ", ".join(f"{name} {np.mean([row[name] for row in rows]):.3f}" for name in rows[0])
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--draws", nargs="+", type=int, default=range(5))
    main(**vars(parser.parse_args()))
