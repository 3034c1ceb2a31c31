"""Whole patsynth runs for the benchmarks, stage by stage in this process.

The runs share one memo, so a patent is embedded once. Set DVC_ROOT to keep it between commands.
"""

import csv
import io
import json
import os
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sklearn.metrics import f1_score

from patsynth.cli import main
from patsynth.project import Project, paths
from patsynth.project.params import editing
from patsynth_train.saving import load_model

if "DVC_ROOT" not in os.environ:
    os.environ["DVC_ROOT"] = mkdtemp(prefix="patsynth-benchmark-")


# The project in the folder that a benchmark works in.
project = Project(Path())


def patsynth(*arguments):
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
        main(list(map(str, arguments)), standalone_mode=False)
    return output.getvalue()


def write_csv(path, documents, *, labels=True):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract", "labels"][: 3 + labels])
        for each in documents:
            writer.writerow(
                [each.id, each.title, each.abstract, ";".join(each.labels)][: 3 + labels]
            )
    return path


@contextmanager
def finished_run(labels, *, preset="instant", change=None, more=(), **sets):
    """Work in a project that has run on the `sets` of patents, such as documents and test."""
    taxonomy = ["--labels", Path(labels).absolute()] if labels else []
    with TemporaryDirectory() as folder, chdir(folder):
        options = [
            part
            for role, documents in sets.items()
            if documents
            for part in (f"--{role}", write_csv(Path(f"{role}.csv"), documents))
        ]
        patsynth("init", ".", "--preset", preset, *taxonomy, *options, *more)
        if change:
            with editing(paths.PARAMS) as params:
                change(params)
        yield run_stages()


def run_stages():
    params = project.params
    grid = params.grid
    stages = [
        ["code"],
        ["read"],
        ["split"],
        ["llm"],
        *(["generate", each] for each in grid.generators),
    ]
    stages += [["train", name] for name in grid.classifiers]
    for stage in [*stages, ["model"], *(["study", name] for name in params.studies), ["verdict"]]:
        patsynth("stage", *stage)
    return json.loads(paths.METRICS.read_text())


def shipped_model():
    return load_model(paths.MODEL, project.open_memo())


def micro_and_macro_f1(model, documents):
    truth, predicted = map(model.taxonomy.matrix, (documents, model.predict(documents)))
    return [
        f1_score(truth, predicted, average=each, zero_division=0) for each in ("micro", "macro")
    ]


def verdict_of(metrics):
    return "{verdict}: {gain:+.3f} ({gain_low:+.3f} to {gain_high:+.3f})".format(**metrics)
