"""The Pap2Pat benchmark in small, as in docs/pap2pat.md.

    python benchmarks/pap2pat_drafts.py FOLDER PROJECT [--ablations]

FOLDER holds pairs/ (folders of the dataset) and checks/splits.json (the pairs of each split).
PROJECT is made, and is left with the drafts.
"""

import argparse
import shutil
from contextlib import chdir
from pathlib import Path

from harness import patsynth
from patsynth.project import paths
from patsynth.project.params import editing

BASELINES = ["true_patent", "unrelated_patent", "nearest_patent", "paper", "outline"]
DRAFTS = ["single_call", "copgen", "calibrated"]
ABLATIONS = ["calibrated", "no_paper", "abstract_only", "no_outline", "oracle", "with_claim"]


def main(folder, project_folder, ablations):
    if not project_folder.exists():
        patsynth("init", project_folder, "--preset", "instant")
    with chdir(project_folder):
        with editing(paths.PARAMS) as params:
            settings = params["pap2pat"]
            settings.update(splits=["val"], systems=BASELINES + DRAFTS, outline="short", words=800)
            settings["writer"].update(context_tokens=1280, largest_chunk_words=120)
            settings["scoring"].update(
                model="google/flan-t5-base", sentences=8, windows=1, window_tokens=256
            )
            if ablations:
                settings.update(systems=ABLATIONS, pairs=1, words=400)
                settings["writer"].update(model="HuggingFaceTB/SmolLM2-135M-Instruct")
                settings["writer"].update(context_tokens=1024)
        dataset = shutil.copytree(folder / "pairs", Path(settings["dataset"]), dirs_exist_ok=True)
        shutil.copyfile(folder / "checks/splits.json", dataset / "metadata.json")
        patsynth("stage", "pap2pat", "val")
        print(Path("results/pap2pat/val/scores.csv").read_text(encoding="utf-8"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=lambda path: Path(path).absolute())
    parser.add_argument("project_folder", type=Path)
    parser.add_argument("--ablations", action="store_true", help="on one pair, with a tiny model")
    main(**vars(parser.parse_args()))
