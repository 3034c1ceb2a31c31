"""The log of decisions: python corrections.py load | yes-no FILE... | new-label CORPUS"""

import csv
import random
import sys
import time
from collections import Counter
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.metrics import f1_score

from harness import patsynth, run_stages, shipped_model, write_csv
from patsynth import read_documents
from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.log import Decision, Edit, Entry, append, encode
from patsynth.patents.table import PatentRef, PatentTable
from patsynth_core.documents import Document
from patsynth_core.taxonomy import Label

LABELLED, TYPED, SHOWN = 200, 50, 10


def load():
    """CPU time to replay a log of sheets of 1,000, in which a tenth are corrections."""
    rng, seconds = random.Random(0), []
    words = [f"word{n}" for n in range(5000)]
    labels = [Label(f"L{n}", f"L{n}") for n in range(50)]

    def decision(number):
        text = " ".join(rng.choices(words, k=100))
        patent = PatentRef(Document(id=f"US{9_000_000 + number}", abstract=text), has_id=True)
        return Decision(patent=patent, labels=(rng.choice(labels).id,), picked="supplied")

    for count in (10_000, 100_000):
        with TemporaryDirectory() as folder:
            log = Path(folder, "log.jsonl")
            append(log, encode([Entry(edits=[Edit("put", each.id, each) for each in labels])]))
            for start in range(0, count, 1000):
                numbers = (n % (count * 9 // 10) for n in range(start, start + 1000))
                append(log, encode([Entry(decisions=list(map(decision, numbers)))]))
            append(log, encode([Entry(edits=[Edit("merge", "L0", labels[1])])]))
            began = time.process_time()
            patents = len(Decisions(PatentTable(), History.of(log)).own)
            seconds.append(time.process_time() - began)
        print(f"{count:,} decisions on {patents:,} patents: {seconds[-1]:.2f} s")
    print(f"Ratio: {seconds[1] / seconds[0]:.1f}")


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, columns):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def yes_no(*files):
    """The estimate against the F1 of yes on the other rows, before and after a typed round."""
    for file in files:
        rows = read_rows(file)
        random.Random(0).shuffle(rows)
        truth = {row["family_id"]: row["relevant"] for row in rows}
        with TemporaryDirectory() as folder, chdir(folder):
            write_rows("labelled.csv", rows[:LABELLED], list(rows[0]))
            write_rows("export.csv", rows[LABELLED:], ["family_id", "title", "abstract"])
            patsynth("init", ".", "--preset", "instant", "--documents", "labelled.csv")
            others = read_documents("export.csv")
            for stage in (f"{LABELLED} rows", f"{TYPED} more typed"):
                estimate = run_stages()["best"]["micro_f1"]
                found = [bool(each.labels) for each in shipped_model().predict(others)]
                held_out = f1_score([truth[each.family] == "yes" for each in others], found)
                print(f"{Path(file).stem}, {stage}: {estimate:.3f}, held out {held_out:.3f}")
                if stage.endswith("rows"):
                    typed = type_a_round(truth)
                    others = [each for each in others if each.family not in typed]


def type_a_round(truth):
    patsynth("predict", "export.csv", "--to-review", TYPED, "--out", "review.csv")
    rows = [row | {"labels": truth[row["family_id"]]} for row in read_rows("review.csv")]
    write_rows("review.csv", rows, list(rows[0]))
    patsynth("add", "review.csv")
    return {row["family_id"] for row in rows}


def new_label(corpus):
    """Five common leaves are hidden from 300 decisions, then added with ten examples each."""
    corpus = Path(corpus).absolute()
    first, spare, test = (
        read_documents(corpus / f"{name}.csv") for name in ("train_300", "validation", "test")
    )
    parents = {row["parent"] for row in read_rows(corpus / "labels.csv")}
    counts = Counter(x for each in first for x in each.labels if x not in parents)
    late = [label for label, _ in counts.most_common(5)]
    shown = {x.id: x for label in late for x in [y for y in spare if label in y.labels][:SHOWN]}
    older = [replace(x, labels=tuple(y for y in x.labels if y not in late)) for x in first]
    with TemporaryDirectory() as folder, chdir(folder):
        documents = write_csv(Path("first.csv"), older)
        patsynth("init", ".", "--preset", "instant", "--negatives", "--documents", documents)
        patsynth("add", write_csv(Path("shown.csv"), shown.values()))
        for method in ("not asked", "counted as no"):
            run_stages()
            predicted = shipped_model().predict(test)
            truth, found = ([[x in y.labels for x in late] for y in z] for z in (test, predicted))
            print(f"{method}: micro F1 {f1_score(truth, found, average='micro'):.3f} on {late}")
            patsynth("labels", "confirm", *late)


if __name__ == "__main__":
    {"load": load, "yes-no": yes_no, "new-label": new_label}[sys.argv[1]](*sys.argv[2:])
