"""2,000 queries over 100,000 patents, beside one regular expression over the same texts.

    python benchmarks/query_speed.py CORPUS QUERIES

The patents are those of CORPUS/train_all.csv, repeated. The queries are repeated too, each time
with another word added.
"""

import argparse
import re
import time
from itertools import cycle, islice
from pathlib import Path

from patsynth import read_documents
from patsynth_core.queries import TextIndex, parse_query
from patsynth_readers import read_taxonomy


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main(corpus, queries):
    patents = list(islice(cycle(read_documents(corpus / "train_all.csv")), 100_000))
    words = dict.fromkeys(re.findall("[a-z]{5,}", " ".join(x.text for x in patents[:2000])))
    pairs = zip(cycle(read_taxonomy(queries)), islice(words, 2000), strict=False)
    texts, index = [f"{label.query} OR {word}" for label, word in pairs], TextIndex(patents)
    indexing = timed(lambda: index.positions)
    times = [timed(lambda text=text: index.find(parse_query(text))) for text in texts]
    pattern = re.compile(r"\bendoscop", re.IGNORECASE)
    scan = timed(lambda: [pattern.search(each.text) for each in patents])
    print(f"Index: {indexing:.1f} s. {len(times):,} queries: {sum(times):.1f} s")
    print(f"The slowest: {max(times):.3f} s. One word by regular expression: {scan:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("queries", type=Path)
    main(**vars(parser.parse_args()))
