"""Patents of other fields in an export: how many are marked off topic, and at what cost.

    python benchmarks/strangers.py CORPUS [--fields B6 C0 G06 H01 any]

CORPUS holds labels.csv, train_300.csv, unlabelled.csv and test.csv. The export is 700 of its
unlabelled patents, and as many from the demo's table whose first code starts with the field.
Other patents of that field, and test.csv, are then sorted. `none` is a clean export.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from harness import finished_run, micro_and_macro_f1, shipped_model
from patsynth import read_documents
from patsynth_readers import read_taxonomy
from patsynth_readers.demo.download import demo_table
from table_corpus import table_patents

HALF, SORTED = 700, 500


def main(corpus, fields):
    labelled, pool, test = (
        read_documents(corpus / f"{name}.csv") for name in ("train_300", "unlabelled", "test")
    )
    taxonomy = read_taxonomy(str(corpus / "labels.csv"))
    classes = {label[:3] for label in taxonomy.ids}
    table = [
        each
        for each in table_patents(demo_table(), taxonomy)
        if each.abstract and each.codes and classes.isdisjoint(code[:3] for code in each.codes)
    ]
    Random(1).shuffle(table)
    for field in ["none", *fields]:
        others = [x for x in table if field in ("any", "none") or x.codes[0].startswith(field)]
        foreign, export = others[:SORTED], pool[:HALF] + others[SORTED:][: HALF * (field != "none")]
        with finished_run(corpus / "labels.csv", documents=labelled, unlabelled=export):
            model = shipped_model()
            marked = [
                np.mean([x.off_topic for x in model.predict(each)]) for each in (foreign, test)
            ]
            clean, mixed = (
                micro_and_macro_f1(model, x)[0] for x in (test, test[:SORTED] + foreign)
            )
        print(
            f"{field}: marked {marked[0]:.0%} of strangers and {marked[1]:.1%} of relevant ones; "
            f"micro F1 {clean:.3f} on those, {mixed:.3f} on half of each",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--fields", nargs="+", default=["B6", "C0", "G06", "H01", "any"])
    main(**vars(parser.parse_args()))
