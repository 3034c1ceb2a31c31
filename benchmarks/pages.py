"""The review page and the landscape with a large export, in Chromium, against a tenth of it.

    python benchmarks/pages.py CORPUS [--size 100000]

The export has whole abstracts from the demo's table. Embedding is not what is measured, so the
memo is filled beforehand with the vectors of some titles. `pick` is the choice of 50 patents
to review, once all are scored.
"""

import argparse
import csv
import time
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

import numpy as np
import pyarrow.parquet as parquet

from browser import chromium, new_page, reviewing
from harness import finished_run, patsynth, project
from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import content_key
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_readers.demo.download import demo_table
from patsynth_train.review import Candidates, pick

COLUMNS = ["patent_id", "patent_title", "patent_abstract", "patent_date"]
EMBEDDED = 5000
SEARCHES = ("stent*", "a method -device", "zzz", '"signal process*" NEAR/5 digital')


def write_export(path, size):
    rows = {x["patent_id"]: x for x in parquet.read_table(demo_table()).to_pylist()}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract", "publication date", "applicants"])
        for row in islice((each for each in rows.values() if each["patent_abstract"]), size):
            names = "; ".join(filter(None, row["raw_assignee_organization"] or ()))
            writer.writerow([*(row[name] for name in COLUMNS), names])
    patents, memo = read_documents(path), project.open_memo()
    vectors = Embedder(DEFAULT_EMBEDDER, memo, quiet=True)([x.title for x in patents[:EMBEDDED]])
    vectors = np.resize(vectors, (len(patents), vectors.shape[1]))
    keys = (content_key(DEFAULT_EMBEDDER, each.text) for each in patents)
    memo.put("embedding", zip(keys, map(np.ndarray.tobytes, vectors), strict=True))
    return vectors


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def picking(vectors):
    doubts, rows = np.random.default_rng(0).random(len(vectors)), np.arange(len(vectors))
    candidates = Candidates(
        lots=rows,
        doubts=doubts,
        likeliest=rows % 63,
        sureness=doubts,
        off_topic=rows % 5 == 0,
        embeddings=vectors.__getitem__,
    )
    return seconds(lambda: pick(candidates, 50, known=vectors[:300], fair=300, unseen=()))


def review(page, url):
    def decide():
        key = page.get_attribute("#patent", "data-key")
        page.keyboard.press("Enter")
        page.wait_for_function("(key) => patent.dataset.key !== key", arg=key)

    def search(text):
        page.fill("[name=text]", text)
        page.wait_for_function("(text) => rows.dataset.text === text", arg=text)

    page.set_default_timeout(600_000)
    page.goto(url)
    first = seconds(lambda: page.wait_for_selector("#patent h1"))
    ready = first + seconds(lambda: page.wait_for_selector("#notice", state="hidden"))
    page.wait_for_selector(".choice")
    waits = [time.sleep(0.4) or seconds(decide) for _ in range(40)]
    page.click("nav >> text=List")
    searches = [seconds(lambda x=x: search(x)) for x in SEARCHES]
    return (
        f"first patent {first:.1f} s, all suggestions {ready:.0f} s, next patent "
        f"{median(waits):.3f} s (95%: {quantiles(waits, n=20)[-1]:.3f}), "
        f"search {max(searches):.2f} s"
    )


def landscape(page):
    made = seconds(lambda: patsynth("landscape", "export.csv"))
    path = Path("landscape.html").absolute()
    opened = seconds(lambda: (page.goto(path.as_uri()), page.wait_for_selector("body[data-ready]")))
    return f"made in {made:.0f} s, {path.stat().st_size / 1e6:.1f} MB, opens in {opened:.1f} s"


def main(corpus, size):
    labelled = read_documents(corpus / "train_300.csv")
    for count in (size // 10, size):
        with finished_run(corpus / "labels.csv", documents=labelled), chromium() as browser:
            print(f"{count:,}: pick {picking(write_export(Path('export.csv'), count)):.2f} s")
            reads = [seconds(lambda: patsynth("add", "export.csv", "--unlabelled"))]
            reads.append(seconds(lambda: patsynth("stage", "code") + patsynth("stage", "read")))
            print("  adding the export {:.1f} s, reading it again {:.1f} s".format(*reads))
            with reviewing(Path()) as (_, url), new_page(browser, bypass_csp=True) as page:
                print(f"  review: {review(page, url)}")
            with new_page(browser) as page:
                print(f"  landscape: {landscape(page)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--size", type=int, default=100_000)
    main(**vars(parser.parse_args()))
