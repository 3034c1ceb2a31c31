"""How well a landscape's counts fit the true ones, on held-out patents.

    python benchmarks/counts.py CORPUS [--search WORD ...] [--draws 3] [--model-labelled FILE]

The labelled patents are train_300.csv as a random sample; or a few for each label, or search hits,
alone and with 100 random patents. The error is the sum over the labels of how far the count is
off, over the sum of the true counts, and the width is that of all intervals over the same sum.
`tenths` repeats the check on each tenth of the file, which is about the size of a year. With
FILE, the patents that are counted are the model-labelled ones, which train_all.csv has labels for.
"""

import argparse
import random
from pathlib import Path

import numpy as np

from harness import finished_run, patsynth, project, run_stages, write_csv
from patsynth import read_documents
from patsynth.project import paths
from patsynth.results.sort_file import count_file, open_sorting
from patsynth.results.sorter import open_sorter


def checked(counts, truth):
    true = truth.sum(axis=0)
    figures = np.array([each.figures for each in counts.values()], dtype=float)
    estimate, low, high, listed = figures.T
    errors = [np.abs(each).sum() / true.sum() for each in (estimate - true, listed - true)]
    return np.mean((low <= true) & (true <= high)), *errors, (high - low).sum() / true.sum()


def report(name, test):
    export = write_csv(Path("test.csv"), test, labels=False)
    census = count_file(open_sorting(open_sorter(project, paths.MODEL), str(export))).census
    truth = census.taxonomy.matrix([test[each.row] for each in census.families])
    held, error, listed, width = checked(census.totals, truth)
    tenths = [checked(census.count(census.everyone[n::10]), truth[n::10])[0] for n in range(10)]
    found = (
        f"intervals hold {held:.0%} (tenths {np.mean(tenths):.0%}), width {width:.2f}; "
        f"error {error:.1%}"
    )
    print(f"{name}: {found if census.has_estimates else 'no intervals'}; listed {listed:.1%}")


def one_for_each_label(patents):
    return list({label: each for each in patents for label in each.labels}.values())


def main(corpus, search, draws, model_labelled):
    names = ("train_300", "unlabelled", "test")
    labels, more = corpus / "labels.csv", ["--random"]
    labelled, pool, test = (read_documents(corpus / f"{x}.csv", labels=labels) for x in names)
    if model_labelled:
        more, wanted = [*more, "--model-labelled", model_labelled], {each.id for each in pool}
        test = [each for each in read_documents(corpus / "train_all.csv") if each.id in wanted]
    with finished_run(labels, documents=labelled, unlabelled=pool, more=more):
        report("300 random", test)
    for draw in range(draws):
        random.Random(draw).shuffle(labelled)
        drawn, others = labelled[:100], labelled[100:]
        hits = [each for each in others if any(word in each.text.lower() for word in search)]
        for name, chosen in (("per label", set(one_for_each_label(others))), ("hits", hits)):
            chosen = sorted(chosen, key=lambda each: each.id)
            with finished_run(labels, documents=chosen, unlabelled=pool):
                report(f"{len(chosen)} {name}", test)
                patsynth("add", write_csv(Path("drawn.csv"), drawn), "--random")
                run_stages()
                report("  and 100 random", test)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--search", nargs="+", default=["implant", "stent", "catheter"])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--model-labelled", type=lambda path: Path(path).absolute())
    main(**vars(parser.parse_args()))
