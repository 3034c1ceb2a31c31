"""Time and peak memory of a job at a tenth of its size and in full, on the demo table's text.

    python benchmarks/scale.py filter|split|predict [--model DIR] [--words N]

Each size runs in a process of its own. `predict` takes the first N words of each abstract, since
embedding whole ones takes over an hour on two cores.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from harness import patsynth, write_csv
from patsynth_core.documents import SyntheticDocument
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_gen.corpus import filter_supplied
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.settings import FilterSettings
from patsynth_readers.demo.download import demo_table
from patsynth_readers.demo.labels import demo_taxonomy
from table_corpus import table_patents

SIZES = {"filter": 280_000, "split": 100_000, "predict": 100_000}
REAL = 14_000


def patents(count=None):
    taxonomy, random = demo_taxonomy(), Random(0)
    for each in islice(table_patents(demo_table(), taxonomy), count):
        yield replace(each, labels=taxonomy.with_ancestors(random.sample(taxonomy.leaves, 2)))


def spliced(sources, count):
    """Half of one abstract and half of another: the table has too few for the largest corpus."""
    random = Random(1)
    for number in range(count):
        one, other = random.sample(sources, 2)
        abstract = (
            one.abstract[: len(one.abstract) // 2] + other.abstract[len(other.abstract) // 2 :]
        )
        yield SyntheticDocument(
            id=str(number),
            title=one.title,
            abstract=abstract,
            labels=one.labels,
            generator="",
            strategy="",
        )


def prepare_filter(size, options):
    table, taxonomy = list(patents()), demo_taxonomy()
    split = split_documents([table[:REAL]], SplitSettings())
    samples = list(spliced(table[REAL:], size))
    standard = FilterContext(settings=FilterSettings(), taxonomy=taxonomy, split=split)
    return lambda: filter_supplied(samples, standard)


def prepare_split(size, options):
    documents = list(patents(size))
    return lambda: split_documents([documents], SplitSettings())


def prepare_predict(size, options):
    shortened = (
        replace(each, title="", abstract=" ".join(each.abstract.split()[: options.words]))
        for each in patents(size)
    )
    write_csv(Path("export.csv"), shortened, labels=False)
    return lambda: patsynth(
        "predict", "export.csv", "--model", options.model, "--out", "sorted.xlsx"
    )


JOBS = {"filter": prepare_filter, "split": prepare_split, "predict": prepare_predict}


def measure(options, size):
    with TemporaryDirectory() as folder, chdir(folder):
        job = JOBS[options.job](size, options)
        started = time.perf_counter()
        job()
        return time.perf_counter() - started, resource.getrusage(
            resource.RUSAGE_SELF
        ).ru_maxrss / 1e6


def main(options):
    times = []
    for size in (SIZES[options.job] // 10, SIZES[options.job]):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, gigabytes = process.submit(measure, options, size).result()
        times.append(seconds)
        print(
            f"{size:,}: {seconds:.1f} s, {seconds / times[0]:.1f}x the first, {gigabytes:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("--model", default="models/best", type=lambda path: Path(path).absolute())
    parser.add_argument("--words", type=int, default=10)
    main(parser.parse_args())
