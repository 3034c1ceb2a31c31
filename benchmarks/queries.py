"""What an LLM's search queries gain, in micro / macro F1 on test.csv, with no validation file.

    python benchmarks/queries.py CORPUS QUERIES [--train none train_few train_300] [--shuffle]

QUERIES has the columns label and query. With --shuffle, each label gets another label's query.
They are tried as the use `query`, which must earn its place, and as the taxonomy's own.
"""

import argparse
import csv
import json
import random
from dataclasses import astuple, fields
from pathlib import Path
from tempfile import mkdtemp

from harness import finished_run, micro_and_macro_f1, shipped_model, verdict_of
from patsynth import read_documents
from patsynth.project import paths
from patsynth.project.sheets import write_csv
from patsynth_core.taxonomy import Label
from patsynth_readers import read_taxonomy


def read_queries(path, shuffle):
    with path.open(encoding="utf-8-sig") as file:
        rows = [(row["label"], row["query"]) for row in csv.DictReader(file)]
    if not shuffle:
        return rows
    random.Random(0).shuffle(rows)
    return [(label, rows[at - 1][1]) for at, (label, _) in enumerate(rows)]


def main(corpus, queries, train, shuffle, scored_on):
    pool, test = (read_documents(corpus / f"{name}.csv") for name in ("unlabelled", scored_on))

    labels, own = corpus / "labels.csv", Path(mkdtemp(), "labels.csv")
    written = read_queries(queries, shuffle)
    rows = map(astuple, read_taxonomy(labels).filled("query", dict(written)))
    write_csv(own, [each.name.replace("id", "label") for each in fields(Label)], rows)

    def supply(params):
        write_csv(paths.INPUT / "queries.csv", ("label", "query"), written)
        params["llm"]["queries"] = str(paths.INPUT / "queries.csv")

    for name in train:
        sets = {"unlabelled": pool}
        sets["documents"] = name != "none" and read_documents(corpus / f"{name}.csv")
        ways = {"no queries": (labels, None), "the LLM's": (labels, supply), "own": (own, None)}
        for way, (taxonomy, change) in ways.items():
            with finished_run(taxonomy, change=change, **sets) as metrics:
                micro, macro = micro_and_macro_f1(shipped_model(), test)
                arm = json.loads((paths.MODEL / "model.json").read_text())["about"]["arm"]
            line = f"{name}, {way}: {micro:.3f} / {macro:.3f} ({arm})"
            if (use := metrics["uses"].get("query")) and use["verdict"] != "not_tested":
                line += f", {verdict_of(use)}"
            print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("corpus", "queries"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    parser.add_argument("--train", nargs="+", default=["none", "train_few", "train_300"])
    parser.add_argument("--shuffle", action="store_true")
    parser.add_argument("--scored-on", default="test", help="Use validation to choose a setting.")
    main(**vars(parser.parse_args()))
