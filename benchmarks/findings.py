"""The study's claims, tested with small models on the demo's patents: all of docs/findings.md.

    python benchmarks/findings.py FOLDER [--only PART ...]

Each part is an ordinary project in FOLDER. They share one memo, so a command that was stopped goes
on from its last finished reply or training run. The tables of all finished parts go to stdout.
"""

import argparse
import os
import sys
import time
from contextlib import chdir, redirect_stdout
from pathlib import Path

from findings_tables import RECORDED, SMALL, SMALLER, TABLES, Part
from patsynth.cli import main as patsynth
from patsynth.project import Project, paths
from patsynth.project.params import editing

# The study's recipe, cut to what a CPU can do: real patents alone get 10 steps, other arms 400.
STUDY_RECIPE = {
    "kind": "encoder",
    "max_tokens": 40,
    "head": "linear",
    "head_learning_rate": 3e-2,
    "learning_rate": 5e-5,
    "epochs": 2,
    "row_budget": 3200,
    "thresholds": "plain",
    "label_names": False,
    "off_topic_share": 0,
}
# Scoring would otherwise cost more than these short fine-tunings.
FEWER_TESTED = {"validation": 200, "test": 400, "unlabelled": 0}


def catalogue(params):
    """With no example in a prompt, every ratio and part gets the same synthesis from the memo."""
    generators = params["generators"]
    generators[RECORDED] = {"file": "recorded:written.csv", "licence": "apache-2.0"}
    generators[SMALL].update(per_label=2, examples=0, top_up=0, max_tokens=80)
    generators[SMALLER] = dict(generators[SMALL]) | {
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "strategies": ["synthesis", "paraphrase"],
        "sources": 30,
    }
    params["classifiers"]["study"] = dict(STUDY_RECIPE)


def central(params):
    params["grid"].update(generators=[RECORDED], classifiers=["kernel_ridge", "study"])


def variants(params):
    params["grid"]["generators"] = [RECORDED, SMALL, SMALLER]
    params["classifiers"]["kernel_ridge"]["controls"] = ["eda"]
    settings = params["study_settings"]
    on_synthesis = ["mixing", "substitution", "quality_filter", "filter_ablation", "leakage"]
    for name in [*on_synthesis, "augmentation"]:
        settings[name]["strategies"] = ["synthesis"]
    settings["augmentation"].update(rephrasings=2, generators=[RECORDED, SMALLER])
    settings["embedding_tuning"].update(generators=[RECORDED, SMALL], queries=200, patents=200)
    others = ["scaling", "ensembles", "extra_fields", "augmentation", "retrieval"]
    params["studies"] = [*on_synthesis, *others, "embedding_tuning"]


def ratios(params):
    params["data"]["demo"].update(train=1500, unlabelled=808)
    params["grid"].update(generators=[RECORDED, SMALL, SMALLER], ratios=[1, 5, 10])
    params["generators"][SMALLER]["strategies"] = ["synthesis", "angled", "grounded", "paraphrase"]
    params["study_settings"]["judge"].update(judges=[SMALLER], samples=8, words=60)
    params["studies"] = ["fidelity", "judge"]


def losses(params):
    params["data"]["demo"].update(FEWER_TESTED)
    params["grid"].update(classifiers=["study"], seeds=[42, 123])
    params["classifiers"]["study"].update(head="random", head_learning_rate=2e-3, epochs=10)
    params["studies"] = ["losses"]


def order(params):
    params["data"]["demo"].update(FEWER_TESTED)
    params["grid"].update(generators=[RECORDED, SMALL], classifiers=["minilm"], seeds=[42])
    params["classifiers"]["minilm"].update(max_tokens=40, epochs=2, label_names=False)
    params["studies"] = ["curriculum", "substitution"]


PARTS = {each.__name__: each for each in (central, variants, ratios, losses, order)}
# The other parts are studies that need no verdict.
WITH_VERDICT = ("central", "ratios")
FINISHED = Path("results/finished")


def stages(part, params):
    yield from (["code"], ["read"], ["split"], ["llm"])
    yield from (["generate", name] for name in params.grid.generators)
    if part in WITH_VERDICT:
        yield from (["train", name] for name in params.grid.classifiers)
    yield from (["study", name] for name in params.studies)
    if part in WITH_VERDICT:
        yield from (["model"], ["verdict"])


def run(folder, part):
    if not (folder / part / paths.PARAMS).exists():
        patsynth(["init", str(folder / part), "--preset", "instant"], standalone_mode=False)
    with chdir(folder / part):
        FINISHED.unlink(missing_ok=True)
        with editing(paths.PARAMS) as params:
            catalogue(params)
            PARTS[part](params)
        for stage in stages(part, Project(Path()).params):
            began = time.process_time()
            patsynth(["stage", *stage], standalone_mode=False)
            print(f"== {part}, {' '.join(stage)}: {time.process_time() - began:.0f} s of CPU time")
        FINISHED.touch()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=lambda path: Path(path).absolute())
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="parts to run")
    options = parser.parse_args()
    os.environ["DVC_ROOT"] = str(options.folder)
    with redirect_stdout(sys.stderr):
        for part in options.only:
            run(options.folder, part)
    for part, tables in TABLES.items():
        if (options.folder / part / FINISHED).exists():
            print(f"## {part}", *tables(Part(options.folder / part)), sep="\n\n", end="\n\n")


if __name__ == "__main__":
    main()
