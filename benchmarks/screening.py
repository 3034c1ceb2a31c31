"""Patents read to find 95% of the relevant ones, beside ASReview, and where the rule stops.

    python benchmarks/screening.py FILE... --asreview PATH [--seeds 0 1 2 3 4]

Each FILE has title, abstract and a column `relevant` of yes and no. PATH is the `asreview` command
of an environment of its own. Both start from no label, on shuffled rows.
"""

import argparse
import csv
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from harness import project
from patsynth.suggest.simulation import replay

RECALL = 0.95
OPTIONS = {"screen": None, "labels": None, "negatives": False, "columns": {}, "sheet": None}


def read_to_find(relevant):
    return int(np.flatnonzero(relevant)[ceil(RECALL * sum(relevant)) - 1]) + 1


def with_asreview(command, path, seed):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            (x["title"], x["abstract"], int(x["relevant"] == "yes")) for x in csv.DictReader(file)
        ]
    Random(seed).shuffle(rows)
    with TemporaryDirectory() as name:
        with (data := Path(name, "data.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("title", "abstract", "included"), *rows])
        run = [command, "simulate", data, "--seed", str(seed), "-o", Path(name, "run.asreview")]
        subprocess.run(run, cwd=name, check=True, capture_output=True)
        with zipfile.ZipFile(run[-1]) as archive:
            stored = archive.extract(next(x for x in archive.namelist() if "results" in x), name)
        with closing(sqlite3.connect(stored)) as results:
            order = results.execute("SELECT label FROM results ORDER BY rowid").fetchall()
    assert sum(label for (label,) in order) == sum(row[2] for row in rows)
    return read_to_find([label for (label,) in order])


def main(files, asreview, seeds):
    project.open_memo().close()
    for path in files:
        ours, theirs, stops, recalls = [], [], [], []
        for seed in seeds:
            order = list(replay(project, str(path), RECALL, seed, **OPTIONS))
            relevant = [each.relevant for each in order]
            stops.append(1 + [each.stop for each in order].index(True))
            recalls.append(sum(relevant[: stops[-1]]) / sum(relevant))
            ours.append(read_to_find(relevant))
            theirs.append(with_asreview(asreview, path, seed))
        print(
            f"{path.stem}: read {np.mean(ours):.0f} {ours}, ASReview {np.mean(theirs):.0f} "
            f"{theirs}, {1 - np.mean(ours) / np.mean(theirs):.1%} fewer. The rule stopped by "
            f"{max(stops) / len(order):.0%} of the file, at a recall from {min(recalls):.3f}.",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--asreview", required=True)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    main(**vars(parser.parse_args()))
