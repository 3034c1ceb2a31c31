"""What `predict --ask` gains on held-out patents, and its memory on 100,000.

    python benchmarks/asking.py pool CORPUS ANSWERS [--uses ask query label] [--shares 0.25]
    python benchmarks/asking.py halves CORPUS ANSWERS [--draws 3]
    python benchmarks/asking.py scale CORPUS ANSWERS

ANSWERS has an LLM's labels by id, which a server on loopback gives, unless --url names another.

`pool` starts from train_few.csv and the validation file, and sorts the unlabelled patents. Each
share starts without the answers of the one before. `halves` starts from train_300.csv, and halves
the answered test patents into a validation and a test file. It then asks about the pool, and
scores the correction on the test patents that have no answer. `scale` sorts spliced abstracts of
full length, whose vectors are made up from those of their halves.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import threading
from collections import deque
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from counts import checked
from harness import finished_run, patsynth, project, shipped_model, verdict_of, write_csv
from patsynth import Document, Project, read_documents
from patsynth.decisions.llm_answers import FILE
from patsynth.project import paths
from patsynth.project.study_files import load_result
from patsynth.results.sort_file import count_file, open_sorting
from patsynth.results.sorter import open_sorter
from patsynth_core.arrays import unit_rows

NEW = Path("new.csv")


def serve(labels_of):
    """Start a server that knows a patent by its title, and return its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            title = request["messages"][-1]["content"].partition("Title: ")[2].partition("\n")[0]
            message = {"content": json.dumps({"labels": labels_of[title.strip()]})}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


class Corpus:
    def __init__(self, options):
        self.folder, self.options = options.corpus, options
        with options.answers.open(encoding="utf-8", newline="") as file:
            self.said = {x["id"]: x["labels"].split(";") for x in csv.DictReader(file)}
        names = (x.stem for x in self.folder.glob("*.csv"))
        known = {"unlabelled", "validation", "test"}.intersection(names)
        patents = [each for name in sorted(known) for each in self.answered(name)]
        self.url = options.url or serve(
            {x.title: list(filter(None, self.said[x.id])) for x in patents}
        )

    def read(self, name):
        return read_documents(self.folder / f"{name}.csv", labels=self.folder / "labels.csv")

    def answered(self, name):
        return [each for each in self.read(name) if each.id in self.said]

    def run(self, uses, **sets):
        def change(params):
            params["generators"]["server"].update(url=self.url, model=self.options.model)
            params["llm"].update(generator="server", uses=uses)

        return finished_run(self.folder / "labels.csv", change=change, **sets)


def f1_of(patents):
    """Micro F1 of the labels that a sheet would give, and how many the LLM decided."""
    rows, taxonomy = (
        Project(".").predict([replace(x, labels=()) for x in patents]),
        shipped_model().taxonomy,
    )
    given = taxonomy.matrix([Document(id="", labels=each.labels) for each in rows])
    f1 = f1_score(taxonomy.matrix(patents), given, average="micro")
    return f"{f1:.3f} with {sum(each.decided_by == 'llm' for each in rows)} answers"


def counts_of(patents):
    census = count_file(open_sorting(open_sorter(project, paths.MODEL), str(NEW))).census
    truth = census.taxonomy.matrix([patents[each.row] for each in census.families])
    held, error, listed, width = checked(census.totals, truth)
    tenths = [checked(census.count(census.everyone[n::10]), truth[n::10]) for n in range(10)]
    held_in_tenths, error_in_tenths = np.mean(tenths, axis=0)[:2]
    return (
        f"intervals hold {held:.0%}, width {width:.2f}, error {error:.1%}, listed {listed:.1%}; "
        f"tenths hold {held_in_tenths:.0%}, error {error_in_tenths:.1%}"
    )


def pool(corpus):
    options, names = corpus.options, {"documents": "train_few", "validation": "validation"}
    names |= {"unlabelled": "unlabelled"} | ({"test": "test"} if "ask" in options.uses else {})
    sets = {role: corpus.read(name) for role, name in names.items()}
    truth = {each.id: each for each in corpus.read("train_all")}
    patents = [truth[each.id] for each in sets["unlabelled"]]
    with corpus.run(options.uses, **sets) as metrics:
        for use, found in metrics["uses"].items():
            print(f"{use}: {found['micro_f1']:.3f}, {verdict_of(found)}")
        kept = FILE.read_bytes() if FILE.exists() else b""
        write_csv(NEW, patents, labels=False)
        for share in (0, *options.shares):
            if share:
                patsynth("predict", NEW, "--out", "new.jsonl", "--ask", share)
            print(f"{share}: {f1_of(patents)}; {counts_of(patents)}", flush=True)
            if share:
                FILE.write_bytes(kept)


def halves(corpus):
    answered, sets = corpus.answered("test"), {"documents": corpus.read("train_300")}
    sets["unlabelled"], curves = corpus.read("unlabelled"), []
    others = [each for each in corpus.read("test") if each.id not in corpus.said]
    for draw in range(corpus.options.draws):
        random.Random(draw).shuffle(answered)
        for one, other in ((0, 1), (1, 0)):
            parts = {"validation": answered[one::2], "test": answered[other::2]}
            with corpus.run(["ask"], **sets, **parts) as metrics:
                [table] = load_result(paths.ANALYSIS / "ask").tables
                curves.append([row["micro_f1"] for row in table.rows])
                blend = json.loads(FILE.read_text().splitlines()[-1])["verdict"]["blend"]
                before = f1_of(others)
                write_csv(NEW, corpus.answered("unlabelled"), labels=False)
                patsynth("predict", NEW, "--out", "new.jsonl", "--ask", 0.25)
                print(verdict_of(metrics["uses"]["ask"]), blend, np.round(curves[-1], 3))
                print(f"  Unanswered patents: {before}, then {f1_of(others)}", flush=True)
    for row, f1 in zip(table.rows, np.mean(curves, axis=0), strict=True):
        print(f"{row['method']}, {row['share_asked']}: {f1:.3f}")


def spliced(patents, embed, count):
    """Yield patents of two halves each, and put vectors for them in the memo."""
    vectors, generator = embed([each.text for each in patents]), np.random.default_rng(0)
    for pairs in np.array_split(generator.integers(len(patents), size=(count, 2)), 100):
        batch = []
        for one, other in (map(patents.__getitem__, pair) for pair in pairs):
            mark = generator.integers(10**12)
            text = (
                one.abstract[: len(one.abstract) // 2],
                other.abstract[len(other.abstract) // 2 :],
            )
            batch.append(
                Document(
                    id=f"x{mark}",
                    title=one.title,
                    abstract=f"{' '.join(' '.join(text).split())} {mark}",
                )
            )
        mixed = unit_rows(2 * vectors[pairs[:, 0]] + vectors[pairs[:, 1]])
        embed._own._store([each.text for each in batch], mixed)
        yield from batch


def scale(corpus):
    names = {"documents": "train_few", "validation": "validation", "unlabelled": "unlabelled"}
    sets = {role: corpus.read(name) for role, name in names.items()}
    with corpus.run([], **sets):
        patents = spliced(sets["unlabelled"], shipped_model().embed, corpus.options.size)
        write_csv(NEW, patents, labels=False)
        for arguments in (
            ["predict", NEW, "--ask", "0.25", "--out", "new.xlsx"],
            ["landscape", NEW],
        ):
            command = [Path(sys.executable).with_name("patsynth"), *arguments]
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            ) as child:
                said = deque((x for x in child.stderr if "/" not in x), 5)
                _, status, usage = os.wait4(child.pid, 0)
            seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20
            print(
                *said,
                f"{arguments[0]}: status {status}, {seconds:.0f} s of CPU, {peak:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    jobs = {each.__name__: each for each in (pool, halves, scale)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    for name in ("corpus", "answers"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    parser.add_argument("--url")
    parser.add_argument("--model", default="recorded")
    parser.add_argument("--uses", nargs="*", default=[])
    parser.add_argument("--shares", nargs="+", type=float, default=[0.1, 0.25, 0.5])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()
    jobs[options.job](Corpus(options))
