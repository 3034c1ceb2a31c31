"""What each use of an LLM gains on medtech, from 74 labelled patents.

    python benchmarks/uses.py CORPUS URL [--model NAME] [--cases label all_2008 ...]

URL is an OpenAI-compatible server.
"""

import argparse
from pathlib import Path

from harness import finished_run, micro_and_macro_f1, shipped_model, verdict_of
from patsynth import read_documents

FILES = {"documents": "train_few", "unlabelled": "unlabelled"}
HELD_OUT = {"validation": "validation", "test": "test"}
CASES = {
    "describe": (["describe"], 0, HELD_OUT),
    "label": (["label"], 500, HELD_OUT),
    "all_2008": (["label"], 2008, HELD_OUT),
    "both": (["label", "describe"], 500, HELD_OUT),
    "no_validation": (["label"], 500, {}),
}


def main(corpus, url, model, cases, split_seed):
    test = read_documents(corpus / "test.csv")
    for case in cases:
        uses, budget, more = CASES[case]

        def change(params, uses=uses, budget=budget):
            params["generators"]["server"].update(url=url, model=model)
            params["split"]["seed"] = split_seed
            params["llm"].update(generator="server", uses=uses, label_budget=budget)

        sets = {
            role: read_documents(corpus / f"{name}.csv") for role, name in (FILES | more).items()
        }
        with finished_run(corpus / "labels.csv", change=change, **sets) as metrics:
            shipped = shipped_model()
            line = "{}: {:.3f} / {:.3f}".format(case, *micro_and_macro_f1(shipped, test))
            line += f", reported {metrics['best']['micro_f1']:.3f}"
        for use, found in metrics["uses"].items():
            line += f"\n  {use}: {found['micro_f1']:.3f}, {verdict_of(found)}"
        print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("url")
    parser.add_argument("--model", default="recorded")
    parser.add_argument("--cases", nargs="+", default=CASES, choices=CASES)
    parser.add_argument("--split-seed", type=int, default=0)
    main(**vars(parser.parse_args()))
