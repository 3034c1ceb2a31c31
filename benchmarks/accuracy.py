"""Micro / macro F1 on test, for each training set of a corpus.

    python benchmarks/accuracy.py CORPUS [--preset laptop] [--sets train_few ...]

CORPUS holds labels.csv, train_few.csv, train_300.csv, train_all.csv, unlabelled.csv, validation.csv
and test.csv. The set `few_alone` has no validation file, and `few_merged` trains on that too.
"""

import argparse
import shutil
from pathlib import Path

from harness import finished_run, micro_and_macro_f1, shipped_model, verdict_of
from patsynth import read_documents
from patsynth.project import paths

SETS = ["train_few", "train_300", "train_all", "few_alone", "few_merged"]


def main(corpus, preset, sets, keep):
    def read(name):
        return read_documents(corpus / f"{name}.csv")

    for name in sets:
        given = {"unlabelled": [] if name == "train_all" else read("unlabelled")}
        if name.startswith("train"):
            given |= {
                "documents": read(name),
                "validation": read("validation"),
                "test": read("test"),
            }
        else:
            given["documents"] = read("train_few") + read("validation") * (name == "few_merged")
        with finished_run(corpus / "labels.csv", preset=preset, **given) as metrics:
            micro, macro = micro_and_macro_f1(shipped_model(), read("test"))
            if keep:
                shutil.copytree(paths.CORPORA, keep / name, dirs_exist_ok=True)
        line = f"{name}: {micro:.3f} / {macro:.3f}"
        line += ", reported {micro_f1:.3f} / {macro_f1:.3f}".format(**metrics["best"])
        if metrics["gain"] is not None:
            line += f", {verdict_of(metrics)}"
        print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--preset", default="instant")
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--keep", type=lambda path: Path(path).absolute(), help="for the corpora")
    main(**vars(parser.parse_args()))
