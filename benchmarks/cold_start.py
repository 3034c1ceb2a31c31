"""Micro / macro F1 on test.csv from a taxonomy and an export alone, and from train_300.csv.

    python benchmarks/cold_start.py CORPUS [--model-labelled FILE]

Without a labels.csv in CORPUS, the taxonomy is the labels that train_300.csv and test.csv use.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import finished_run, micro_and_macro_f1, shipped_model
from patsynth import read_documents


def main(corpus, model_labelled):
    labelled, pool, test = (
        read_documents(corpus / f"{name}.csv") for name in ("train_300", "unlabelled", "test")
    )
    starts = {"no labels": {}, "300 labels": {"documents": labelled}}
    if model_labelled:
        starts["model labels"] = {"more": ["--model-labelled", model_labelled]}
    with TemporaryDirectory() as folder:
        if not (labels := corpus / "labels.csv").exists():
            used = sorted({label for each in labelled + test for label in each.labels})
            labels = Path(folder, "labels.csv")
            labels.write_text("\n".join(["label", *(f'"{x}"' for x in used)]), encoding="utf-8")
        for name, given in starts.items():
            with finished_run(labels, unlabelled=pool, **given):
                print(
                    "{}: {:.3f} / {:.3f}".format(name, *micro_and_macro_f1(shipped_model(), test))
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--model-labelled", type=lambda path: Path(path).absolute())
    main(**vars(parser.parse_args()))
