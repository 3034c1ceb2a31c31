"""Validation F1 with each strategy of the laptop's generator, from train_few.csv.

python benchmarks/strategies.py CORPUS [--per-label 4] [--strategies synthesis angled ...]
"""

import argparse
from pathlib import Path

from harness import finished_run, project
from patsynth import read_documents
from patsynth.project.store import open_experiment
from patsynth_experiment.grid import grid_results

FILES = {
    "documents": "train_few",
    "validation": "validation",
    "test": "test",
    "unlabelled": "unlabelled",
}


def main(corpus, per_label, strategies, label_sets):
    def change(params):
        params["generators"]["smollm2_360m"].update(
            strategies=strategies, per_label=per_label, top_up=0, label_sets=label_sets
        )

    sets = {role: read_documents(corpus / f"{name}.csv") for role, name in FILES.items()}
    with finished_run(corpus / "labels.csv", preset="laptop", change=change, **sets):
        for each in grid_results(open_experiment(project), "original"):
            print(f"{each.validation_f1:.3f}", each.run.description)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--per-label", type=int, default=4)
    parser.add_argument("--strategies", nargs="+", default=["synthesis", "angled", "grounded"])
    parser.add_argument("--label-sets", choices=["single", "real"], default="single")
    main(**vars(parser.parse_args()))
