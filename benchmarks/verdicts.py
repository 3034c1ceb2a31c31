"""Whether the verdict and the estimate hold with no validation or test file.

    python benchmarks/verdicts.py curve CORPUS [--train train_all] [--sizes 100 300 ...]
    python benchmarks/verdicts.py spare CORPUS
    python benchmarks/verdicts.py disguised CORPUS
    python benchmarks/verdicts.py equal CORPUS [--draws 40]

`curve` trains on a growing random sample. `spare` has a server answer with real spare patents.
`disguised` supplies shortened, reworded copies of the training patents. `equal` compares two
systems that are equally good: each adds its own random draw of spare patents.
"""

import argparse
import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from harness import finished_run, micro_and_macro_f1, project, shipped_model, verdict_of
from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_eval.significance import compare
from patsynth_experiment.sources import WRITTEN
from patsynth_experiment.trainer import Trainer
from patsynth_readers import read_taxonomy
from patsynth_train.settings import KernelRidgeSettings

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from engines.servers import ScriptedServer, prompt_of, reply


def read(options, name):
    return read_documents(options.corpus / f"{name}.csv")


def measured(options, **arguments):
    """The run's metrics, and its shipped model's micro F1 on test.csv."""
    labels = options.corpus / "labels.csv"
    with finished_run(labels if labels.exists() else None, **arguments) as metrics:
        model = shipped_model()
        test = [
            replace(each, labels=tuple(set(each.labels) & set(model.labels)))
            for each in read(options, "test")
        ]
        return metrics, micro_and_macro_f1(model, test)[0]


def curve(options):
    everything, errors = read(options, options.train), []
    pool = read(options, "unlabelled")
    for draw in range(options.draws):
        shuffled = Random(draw).sample(everything, len(everything))
        for size in options.sizes:
            known = {each.id for each in shuffled[:size]}
            rest = [each for each in pool if each.id not in known]
            metrics, test = measured(options, documents=shuffled[:size], unlabelled=rest)
            errors.append(abs(metrics["best"]["micro_f1"] - test))
            print(
                f"{size}: estimate {metrics['best']['micro_f1']:.3f}, test {test:.3f}", flush=True
            )
    print(f"The estimate is off by {np.mean(errors):.3f} on average, {max(errors):.3f} at most.")


def spare(options):
    own, taxonomy = read(options, "train_few"), read_taxonomy(str(options.corpus / "labels.csv"))
    left = [each for each in read(options, "train_all") if each not in own]
    Random(0).shuffle(left)

    def answer(body):
        named = {each.id for each in taxonomy if f"- {each.name}\n" in prompt_of(body)}
        fitting = (each for each in left if named <= set(each.labels))
        if patent := min(fitting, key=lambda each: len(each.labels), default=None):
            left.remove(patent)
        fields = {"title": patent.title, "abstract": patent.abstract} if patent else {}
        return reply(json.dumps({"title": "", "abstract": "", "first_claim": ""} | fields))

    with ScriptedServer(answer) as server:

        def change(params):
            params["grid"]["generators"] = ["server"]
            params["generators"]["server"].update(url=server.url, model="spares", concurrency=1)

        metrics, test = measured(options, documents=own, change=change)
    _, alone = measured(options, documents=own)
    print(f"{verdict_of(metrics)}. On test, the shipped model gains {test - alone:+.3f}.")


def disguised(options):
    own, copies = read(options, "train_300"), []
    for number, patent in enumerate(own):
        words = patent.abstract.split()
        kept = words[: int(0.6 * len(words))]
        kept[7::8] = ["thing"] * len(kept[7::8])
        copies.append(replace(patent, id=f"s{number}", abstract=" ".join(kept)))
    metrics, test = measured(options, documents=own, synthetic=copies)
    print(f"{verdict_of(metrics)}. Estimate {metrics['best']['micro_f1']:.3f}, test {test:.3f}.")


def equal(options):
    everything, verdicts = read(options, "train_all"), Counter()
    taxonomy = read_taxonomy(str(options.corpus / "labels.csv"))
    settings = KernelRidgeSettings(synthetic_weights=0.3, tfidf_weights=1, penalties=0.5)
    embed = Embedder(settings.embedder, project.open_memo(), quiet=True)
    for draw in range(options.draws):
        drawn = Random(draw).sample(everything, 300)
        split = split_documents([drawn[:100]], SplitSettings())
        given = {"split": split, "real": split.trainable, "pool": [], "added": drawn[100:]}
        trainer = Trainer(
            settings=settings, metric="micro_f1", taxonomy=taxonomy, embed=embed, **given
        )
        one, other = (
            trainer.run(trainer.rows.blocks([(WRITTEN, rows)]), 0).predicted
            for rows in (drawn[100:200], drawn[200:])
        )
        truth, families = taxonomy.matrix(split.tested), split.families(split.tested)
        verdicts[compare(truth, one, other, families).verdict] += 1
    print(dict(verdicts))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (curve, spare, disguised, equal)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpus", type=lambda path: Path(path).absolute())
    parser.add_argument("--train", default="train_all")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 300, 600, 980, 1060, 2000])
    parser.add_argument("--draws", type=int, default=1)
    options = parser.parse_args()
    jobs[options.job](options)
