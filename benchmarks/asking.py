"""What `predict --ask` gains on medtech's unlabelled patents, and its memory on 100,000.

    python benchmarks/asking.py CORPUS URL [--uses query label ask] [--shares 0.1 0.25 0.5]
    python benchmarks/asking.py --scale

URL is an OpenAI-compatible server. Each share starts without the answers of the one before.
"""

import argparse
import json
import resource
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from harness import finished_run, patsynth, shipped_model, verdict_of, write_csv
from patsynth import Document, read_documents
from patsynth.decisions.llm_answers import FILE
from patsynth_core.arrays import unit_rows
from patsynth_experiment.correction import Correction, ask_in_rounds

FILES = {"documents": "train_few", "unlabelled": "unlabelled", "validation": "validation"}


def sorted_rows(*options):
    patsynth("predict", "new.csv", "--out", "new.jsonl", *options)
    return list(map(json.loads, Path("new.jsonl").read_text().splitlines()))


def report(patents, shares):
    """In a finished project, sort these labelled patents without their labels."""
    taxonomy, kept = shipped_model().taxonomy, FILE.read_bytes() if FILE.exists() else b""
    write_csv(Path("new.csv"), patents, labels=False)

    def f1(rows):
        given = taxonomy.matrix([Document(id="", labels=row["labels"]) for row in rows])
        return f1_score(taxonomy.matrix(patents), given, average="micro")

    plain = sorted_rows()
    print(f"Without asking: {f1(plain):.3f}")
    for share in shares:
        rows = sorted_rows("--ask", share)
        replaced = [x if x["decided_by"] == "llm" else y for x, y in zip(rows, plain, strict=True)]
        asked = sum(row["decided_by"] == "llm" for row in rows)
        print(
            f"{share}, {asked} answers: {f1(rows):.3f}, uncorrected {f1(replaced):.3f}", flush=True
        )
        FILE.write_bytes(kept)


def main(corpus, url, model, uses, shares):
    def change(params):
        params["generators"]["server"].update(url=url, model=model)
        params["llm"].update(generator="server", uses=uses)

    sets = {role: read_documents(corpus / f"{name}.csv") for role, name in FILES.items()}
    if "ask" in uses:
        sets["test"] = read_documents(corpus / "test.csv")
    truth = {each.id: each for each in read_documents(corpus / "train_all.csv")}
    with finished_run(corpus / "labels.csv", change=change, **sets) as metrics:
        for use, found in metrics["uses"].items():
            print(f"{use}: {found['micro_f1']:.3f}, {verdict_of(found)}")
        report([truth[each.id] for each in sets["unlabelled"]], shares)


def scale(size=100_000):
    """The rounds and the correction alone, on random embeddings."""
    random, began = np.random.default_rng(0), time.process_time()
    vectors = unit_rows(random.standard_normal((size, 384), dtype=np.float32))
    scores = random.random((size, 72), dtype=np.float32) ** 8
    said = ask_in_rounds(
        vectors, scores, size // 4, lambda x: {y: scores[y].round() for y in x}, {}, 74
    )
    Correction.fit(vectors, scores, said, 74).apply(vectors, scores)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(said):,} answers, {time.process_time() - began:.0f} s of CPU, {peak:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="?", type=lambda path: Path(path).absolute())
    parser.add_argument("url", nargs="?")
    parser.add_argument("--model", default="recorded")
    parser.add_argument("--uses", nargs="*", default=[])
    parser.add_argument("--shares", nargs="+", type=float, default=[0.1, 0.25, 0.5])
    parser.add_argument("--scale", action="store_true")
    options = vars(parser.parse_args())
    scale() if options.pop("scale") else main(**options)
