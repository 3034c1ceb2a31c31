"""Running patsynth in tests: as a command, or stage by stage in this process, which is quicker."""

import csv
import json
import subprocess
from contextlib import chdir

import numpy as np
from click.testing import CliRunner

from patsynth.cli import main
from patsynth.project import Project
from patsynth.project.params import editing, load_params


def command(folder, *arguments, check=True, **options):
    result = subprocess.run(
        list(map(str, arguments)),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )
    assert not (check and result.returncode), result.stdout + result.stderr
    return result


def patsynth(folder, *arguments, check=True):
    with chdir(folder):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert not (check and result.exit_code), result.output
    return result


def init(folder, *arguments, **files):
    named = [part for role, path in files.items() for part in (f"--{role}", path)]
    patsynth(folder.parent, "init", folder, *named, *arguments)
    return folder


def set_params(folder, changes):
    with editing(folder / "params.yaml") as params:
        for dotted, value in changes.items():
            *path, last = dotted.split(".")
            section = params
            for key in path:
                section = section[key]
            section[last] = value


def run_stages(folder):
    params = load_params(folder / "params.yaml")
    grid = params.grid
    stages = [
        ["code"],
        ["read"],
        ["split"],
        ["llm"],
        *(["generate", name] for name in grid.generators),
    ]
    stages += [["embedder", name] for name in grid.tuned_embedders]
    stages += [["train", name] for name in grid.classifiers]
    for stage in [*stages, ["model"], *(["study", name] for name in params.studies), ["verdict"]]:
        patsynth(folder, "stage", *stage)
    return read_json(folder / "metrics.json")


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_patents(path, documents):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "title", "abstract", "labels"])
        writer.writerows(
            [each.id, each.title, each.abstract, ";".join(each.labels)] for each in documents
        )
    return path


def run_with(folder, executor):
    """The metrics and all that the cells stored, with no cell taken from the memo.

    The embeddings stay there, since in bfloat16 their last digits depend on the batch.
    """
    Project(folder).open_memo().prune(["cell"])
    set_params(folder, {f"executor.{key}": value for key, value in executor.items()})
    return run_stages(folder), cell_scores(folder)


def cell_scores(folder):
    files = sorted(folder.glob("results/cells/*/*.npz"))
    return np.concatenate([each.ravel() for file in files for each in np.load(file).values()])
