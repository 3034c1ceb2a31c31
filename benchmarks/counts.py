"""How well a landscape's counts fit the true ones, on held-out patents.

    python benchmarks/counts.py CORPUS [--sets train_300 train_few] [--model-labelled FILE]

The error is the sum over the labels of how far the count is off, over the sum of the true counts.
`tenths` repeats the check on each tenth of the file, which is about the size of a year. With
FILE, the patents that are counted are the model-labelled ones, which train_all.csv has labels for.
"""

import argparse
from pathlib import Path

import numpy as np

from harness import finished_run, project, write_csv
from patsynth import read_documents
from patsynth.project import paths
from patsynth.results.sorter import open_sorter
from patsynth.results.sorting import Sorting


def checked(census, truth, members):
    true = truth[members].sum(axis=0)
    estimate, low, high, listed = np.array([x.figures for x in census.count(members).values()]).T
    errors = [np.abs(each - true).sum() / true.sum() for each in (estimate, listed)]
    return np.mean((low <= true) & (true <= high)), *errors


def main(corpus, sets, model_labelled):
    pool, test = (read_documents(corpus / f"{name}.csv") for name in ("unlabelled", "test"))
    labels, more = corpus / "labels.csv", []
    if model_labelled:
        more, wanted = ["--model-labelled", model_labelled], {each.id for each in pool}
        test = [each for each in read_documents(corpus / "train_all.csv") if each.id in wanted]
    for name in sets:
        labelled = read_documents(corpus / f"{name}.csv")
        with finished_run(
            labels if labels.exists() else None, documents=labelled, unlabelled=pool, more=more
        ):
            sorter = open_sorter(project, paths.MODEL)
            export = write_csv(Path("test.csv"), test, labels=False)
            sorting = Sorting(sorter.open_rows(str(export)), sorter)
            for row in sorting.predicted():
                sorting.count(row)
            census = sorting.census
        ids = census.taxonomy.ids
        truth = np.array([[x in test[each.row].labels for x in ids] for each in census.families])
        held, error, listed = checked(census, truth, census.everyone)
        tenths = np.mean([checked(census, truth, census.everyone[n::10])[0] for n in range(10)])
        print(
            f"{name}: intervals hold {held:.0%} (tenths {tenths:.0%}); "
            f"error {error:.1%}, against {listed:.1%} for the listed counts"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--sets", nargs="+", default=["train_300"])
    parser.add_argument("--model-labelled", type=lambda path: Path(path).absolute())
    main(**vars(parser.parse_args()))
