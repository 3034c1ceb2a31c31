"""An analyst's day against an earlier commit, as commands, with the same libraries.

    python benchmarks/rounds.py CORPUS [--baseline COMMIT] [--large N] [--repeats N]

CORPUS holds labels.csv, train_300.csv, train_all.csv and test.csv. The large file is N whole
abstracts of the demo's table. The peer is sentence-transformers with logistic regression. A job's
share of the matrix rate is its embedder's multiplications, over what NumPy does in float32 here.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from tokenizers import Tokenizer

from harness import write_csv
from patsynth import read_documents
from patsynth_core.hub import downloaded_folder
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_readers.demo.download import demo_table
from patsynth_readers.demo.labels import demo_taxonomy
from table_corpus import table_patents

ROOT = Path(__file__).parent.parent
LAYERS, WIDTH, MOST_TOKENS = 6, 384, 256
PEER = """
import csv, sys
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
import joblib
model = SentenceTransformer(sys.argv[1], local_files_only=True)
rows = [row for name in sys.argv[3:] for row in csv.DictReader(open(name, encoding="utf-8"))]
vectors = model.encode([row["title"] + "\\n" + row["abstract"] for row in rows])
if sys.argv[2] == "fit":
    labels = MultiLabelBinarizer().fit_transform(row["labels"].split(";") for row in rows)
    joblib.dump(OneVsRestClassifier(LogisticRegression(C=30)).fit(vectors, labels), "peer.joblib")
else:
    joblib.load("peer.joblib").predict(vectors)
"""


def timed(commands, folder, environment=None):
    """Seconds for all, and the gigabytes of the largest process."""
    started, peak = time.perf_counter(), 0
    for command in commands:
        with (folder / "log.txt").open("w") as log:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert not process.returncode, (folder / "log.txt").read_text()
        peak = max(peak, usage.ru_maxrss / 1e6)
    return time.perf_counter() - started, peak


def checked_out(commit, folder):
    """The environment in which `patsynth` is that commit's."""
    archive = subprocess.check_output(["git", "archive", commit, "src", "packages"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    with (folder / "src/patsynth/cli.py").open("a") as cli:
        cli.write("\nstart = globals().get('start', main)\n")  # What today's script calls.
    for code in (folder, ROOT / "src", ROOT / "packages"):
        subprocess.run([sys.executable, "-m", "compileall", "-q", code], check=True)
    paths = [folder / "src", *folder.glob("packages/*/src")]
    return {"PYTHONPATH": os.pathsep.join(map(str, paths))}


def matrix_rate():
    square, times = np.ones((2048, 2048), dtype=np.float32), []
    for _ in range(8):
        started = time.perf_counter()
        square @ square
        times.append(time.perf_counter() - started)
    return 2 * len(square) ** 3 / min(times)


def operations(documents):
    folder = downloaded_folder(DEFAULT_EMBEDDER, ["tokenizer.json"])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    sizes = np.array([len(tokenizer.encode(each.text)) for each in documents], dtype=float)
    return LAYERS * (24 * WIDTH**2 * sizes + 4 * WIDTH * sizes**2).sum()


def patents(corpus, large):
    labelled, test = (read_documents(corpus / f"{x}.csv") for x in ("train_300", "test"))
    known = {each.id for each in labelled}
    rest = [x for x in read_documents(corpus / "train_all.csv") if x.id not in known]
    table = (x for x in table_patents(demo_table(), demo_taxonomy()) if x.abstract)
    return {
        "labelled": labelled,
        "pool": rest[:900],
        "more": rest[900:950],
        "five": rest[950:955],
        "many": [*rest[955:], *test][:1650],
        "test": test,
        "large": list(islice(table, large)),
    }


def day(corpus, files, folder, changes, with_large):
    environment = {k: v for k, v in os.environ.items() if k != "DVC_ROOT"} | changes
    init = ["init", ".", "--preset", "instant", "--labels", corpus / "labels.csv"]
    init += ["--documents", files["labelled"], "--unlabelled", files["pool"]]
    jobs = {"first run": [init, ["run"]], "round": [["add", files["more"]], ["run"]]}
    for name in ("five", "test", "large")[: 2 + with_large]:
        jobs[name] = [["predict", files[name], "--out", f"{name}.jsonl"]]
    jobs["status"] = [["status"]]
    jobs["many"] = [["add", files["many"]], ["run"]]
    jobs["status with 2,000"] = [["status"]]
    return {
        name: timed([["patsynth", *each] for each in commands], folder, environment)
        for name, commands in jobs.items()
    }


def peer_day(files, folder):
    start = [sys.executable, "-c", PEER, DEFAULT_EMBEDDER]
    jobs = {
        "first run": ["fit", files["labelled"]],
        "round": ["fit", files["labelled"], files["more"]],
        **{name: ["predict", files[name]] for name in ("five", "test")},
    }
    return {name: timed([start + each], folder)[0] for name, each in jobs.items()}


def micro_f1(path, documents):
    lines = path.read_text(encoding="utf-8").splitlines()
    pairs = zip(map(json.loads, lines), documents, strict=True)
    sets = [(set(found["labels"]), set(each.labels)) for found, each in pairs]
    return 2 * sum(len(a & b) for a, b in sets) / sum(len(a) + len(b) for a, b in sets)


def main(corpus, baseline, large, repeats):
    sets, rate = patents(corpus, large), matrix_rate()
    embedded = {"first run": sets["labelled"] + sets["pool"], "round": sets["more"]} | sets
    with TemporaryDirectory() as name:
        root = Path(name)
        files = {
            name: write_csv(root / f"{name}.csv", each, labels=name in ("labelled", "more", "many"))
            for name, each in sets.items()
        }
        sides = {baseline: checked_out(baseline, root / "code"), "now": {}}
        days = {side: [] for side in sides}
        for repeat in range(repeats):
            for side, changes in sides.items():
                (folder := root / f"{side}-{repeat}").mkdir()
                days[side].append(day(corpus, files, folder, changes, bool(large) and not repeat))
        peer = peer_day(files, root)
        print(f"Matrix rate: {rate / 1e9:.0f} GFLOP/s")
        for job in days["now"][0]:
            old, new = (median(x[job][0] for x in each if job in x) for each in days.values())
            line = f"{job}: {old:.1f} s to {new:.1f} s, {old / new:.1f}x"
            line += f", {days['now'][0][job][1]:.2f} GB"
            if job in embedded and job != "many":
                line += f", {operations(embedded[job]) / new / rate:.0%} of the matrix rate"
            print(line + (f", peer {peer[job]:.1f} s" if job in peer else ""))
        for side in sides:
            print(f"{side}: micro F1 {micro_f1(root / f'{side}-0/test.jsonl', sets['test']):.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--baseline", default="f9f83de")
    parser.add_argument("--large", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=1)
    main(**vars(parser.parse_args()))
