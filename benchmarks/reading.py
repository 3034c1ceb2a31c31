"""CPU time of reading, and of small files built to be slow.

    python benchmarks/reading.py [--baseline PYTHONPATH] [--rows 10000 100000]

Each file is read in a process of its own under a cap of 1 GB. The peer is pandas, which only
parses the cells. `--baseline` is the import path of another version, such as the `packages/*/src`
folders of an earlier checkout, joined by colons.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pandas as pd

HEADER = [
    "Publication number",
    "Title",
    "Abstract",
    "Claims",
    "CPC",
    "Applicants",
    "Publication date",
    "Application number",
    "Application date",
    "Priority numbers",
    "Legal status",
    "Cited by count",
    "Labels",
]
PEERS = {"csv": pd.read_csv, "jsonl": partial(pd.read_json, lines=True), "xlsx": pd.read_excel}
READ = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[2]), int(sys.argv[2])))
from patsynth_core.errors import InputError
from patsynth_readers import read_file
from patsynth_readers.settings import ReadSettings
start = time.process_time()
try:
    outcome = f"{len(read_file(sys.argv[1], ReadSettings()).documents):,} read"
except InputError:
    outcome = "refused"
megabytes = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10
print(time.process_time() - start, megabytes, outcome)
"""


def patents(count):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdeilmnorstu", k=chance.randint(2, 9))) for _ in range(5000)]
    words += ["the", "the", "of", "and"] * 300  # As in English, where these are a fifth of a text.

    def text(length):
        return " ".join(chance.choices(words, k=length))

    for number in range(count):
        year = chance.randint(1990, 2022)
        yield [
            f"US{9_000_000 + number}B2",
            text(8),
            f"{text(100)}.",
            f"1. A {text(50)}. 2. The {text(10)} of claim 1.",
            "; ".join(f"A61B {chance.randint(1, 90)}/{chance.randint(10, 99)}" for _ in range(3)),
            f"{chance.choice(words).upper()} INC [US]",
            f"{year + 2}-01-{chance.randint(10, 28)}",
            f"US {year}{10_000_000 + number} A",
            f"{year}-0{chance.randint(1, 9)}-{chance.randint(10, 28)}",
            f"JP {year - 1}{number:06} A {year - 1}0314",
            chance.choice(["ACTIVE", "PENDING", "EXPIRED"]),
            str(chance.randint(0, 40)),
            "; ".join(f"Topic {each}" for each in chance.sample(range(40), 2)),
        ]


def write(path, header, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (header, *rows):
            sheet.append(row)
        book.save(path)
        return path
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([header, *rows])
        else:
            file.writelines(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)
    return path


def slow_files(folder):
    book = openpyxl.Workbook()
    for row in range(1, 8_001):
        book.active.cell(row, 1, "title" if row == 1 else f"Lamp {row}")
        book.active.cell(row, 16_384).number_format = "0.0"
    book.save(folder / "empty cells in the last column.xlsx")
    yield folder / "empty cells in the last column.xlsx"
    nested = folder / "nested elements.xml"
    nested.write_text("<us-patent-grant>" * 35_000 + "</us-patent-grant>" * 35_000)
    yield nested
    label = ", ".join(f"w{number}" for number in range(87_500))
    yield write(folder / "a label with commas.csv", ["title", "labels"], [["Lamp", label]])
    # Each sign starts a pattern of a cell's parser that never ends.
    for sign in (
        "<a b=",
        "[",
        "(",
        "1-",
        "'",
        ", ",
        "&amp;",
        " ",
        "[{",
        "A61B",
        ". 2",
        "; ",
        "://",
    ):
        cell = f"[{sign * (900_000 // len(sign))}]"[sign not in ("'", "[{") :]
        name = f"cells full of {sign!r}.csv".replace("/", "\N{DIVISION SLASH}")
        yield write(folder / name, HEADER, [[*[cell] * (len(HEADER) - 1), "A"]])


def measured(path, limit, pythonpath=None):
    environment = os.environ | ({"PYTHONPATH": pythonpath} if pythonpath else {})
    command = [sys.executable, "-c", READ, path, str(limit)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        return float(limit), f"over {limit} s or 1 GB"
    seconds, megabytes, outcome = done.stdout.strip().split(" ", 2)
    return float(seconds), f"{float(seconds):.2f} s, {megabytes} MB, {outcome}"


def report(path, limit, baseline, peer=None):
    seconds, line = measured(path, limit)
    if peer:
        start = time.process_time()
        peer(path)
        line += f"; {seconds / (time.process_time() - start):.1f} times pandas"
    if baseline:
        before, other = measured(path, limit, baseline)
        line += f"; {seconds / before:.2f} of the baseline ({other})"
    print(f"{path.name} ({path.stat().st_size / 1e6:.2f} MB): {line}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline")
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="*", default=["csv", "jsonl", "xlsx"])
    parser.add_argument("--no-slow-files", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        for ending in options.formats:
            for rows in options.rows:
                path = write(Path(name, f"{rows}.{ending}"), HEADER, patents(rows))
                report(path, 600, options.baseline, PEERS[ending])
        for path in () if options.no_slow_files else slow_files(Path(name)):
            report(path, 15, options.baseline if "full of" not in path.name else None)


if __name__ == "__main__":
    main()
