"""The studies on the demo corpus with small models, as in docs/studies.md.

    python benchmarks/studies.py fast FOLDER      the fast classifier, with two generators
    python benchmarks/studies.py encoder FOLDER   the studies that need a fine-tuned classifier

FOLDER is made, and is left as an ordinary project.
"""

import argparse
from contextlib import chdir
from pathlib import Path

from harness import patsynth, run_stages
from patsynth.project import paths
from patsynth.project.params import editing

DEFAULT, SMALLER = "smollm2_360m", "smollm2_135m"


def fast(params):
    params["generators"][SMALLER] = dict(params["generators"][DEFAULT]) | {
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "strategies": ["synthesis", "angled", "grounded", "paraphrase"],
        "prompt_families": ["short"],
        "per_label": 3,
        "sources": 30,
        "example_words": 60,
    }
    params["grid"]["generators"] = [DEFAULT, SMALLER]
    alone = ["mixing", "scaling", "substitution", "quality_filter", "filter_ablation", "leakage"]
    params["studies"] = [*alone, "ensembles", "extra_fields", "fidelity", "judge"]
    params["studies"] += ["retrieval", "embedding_tuning"]
    for name in [*alone, "embedding_tuning"]:
        params["study_settings"][name]["generators"] = [DEFAULT]
    params["study_settings"]["judge"]["samples"] = 15


def encoder(params):
    params["grid"].update(classifiers=["minilm"], seeds=[42])
    params["classifiers"]["minilm"].update(max_tokens=64, epochs=2)
    params["studies"] = ["curriculum", "substitution"]


if __name__ == "__main__":
    runs = {"fast": fast, "encoder": encoder}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run", choices=runs)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    if not options.folder.exists():
        patsynth("init", options.folder)
    with chdir(options.folder):
        with editing(paths.PARAMS) as params:
            runs[options.run](params)
        run_stages()
        print(paths.SUMMARY.read_text(encoding="utf-8"))
