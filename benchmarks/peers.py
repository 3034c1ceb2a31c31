"""patsynth beside TF-IDF, SetFit and the study's fine-tuning recipe, on the same splits.

    uv run --with setfit==1.2.0 python benchmarks/peers.py CORPUS --train train_few

CORPUS holds labels.csv, validation.csv, test.csv, unlabelled.csv and the training set. Every
contender gets patsynth's calibration and thresholds, tuned on validation. A time covers training
and scoring validation and test, with no embedding kept from before unless --memo names a store.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sentence_transformers  # noqa: F401  (so that no contender's time includes the import)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo
from patsynth_core.rounds import TEST, VALIDATION
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_experiment.trainer import Trainer
from patsynth_readers import read_file, read_taxonomy
from patsynth_readers.settings import ReadSettings
from patsynth_train.settings import EncoderSettings, KernelRidgeSettings
from patsynth_train.thresholds import DecisionRule, blind_micro_f1, f1

SEED = 42
STUDY = {
    "head": "random",
    "label_names": False,
    "dropout": True,
    "learning_rate": 2e-5,
    "epochs": 10,
    "patience": 3,
}


class Corpus:
    def __init__(self, folder, train):
        self.taxonomy = read_taxonomy(str(folder / "labels.csv"))
        own, validation, test, pool = (
            read_file(str(folder / f"{name}.csv"), ReadSettings(), self.taxonomy).documents
            for name in (train, VALIDATION, TEST, "unlabelled")
        )
        self.split = split_documents([own], SplitSettings(), validation=validation, test=test)
        self.train, ids = self.split.trainable, set(self.split.part_of)
        self.pool = [each for each in pool if each.id not in ids]
        self.targets = self.taxonomy.matrix(self.train)

    def trainer(self, settings, synthetic=(), memo=None):
        return Trainer(
            settings=settings,
            metric="micro_f1",
            taxonomy=self.taxonomy,
            split=self.split,
            real=self.train,
            pool=self.pool,
            added=synthetic,
            embed=Embedder(settings.embedder, memo, quiet=True),
        )

    def scored(self, outputs):
        """Table cells from outputs by variant, patent and label: validation, then test."""
        validation, test = (outputs(self.split.part(part)) for part in (VALIDATION, TEST))
        known = self.taxonomy.matrix(self.split.part(VALIDATION))
        decisions = [DecisionRule.tuned(each, known, "micro_f1") for each in validation]
        scores = [
            f1(known, decision.labels(each, self.taxonomy), "micro_f1")
            for decision, each in zip(decisions, validation, strict=True)
        ]
        best = scores.index(max(scores))
        predicted = decisions[best].labels(test[best], self.taxonomy)
        collapsed = " (collapsed)" * (scores[best] <= blind_micro_f1(known))
        truth = self.taxonomy.matrix(self.split.tested)
        micro, macro = (f1(truth, predicted, each) for each in ("micro_f1", "macro_f1"))
        return f"{scores[best]:.3f}{collapsed} | {micro:.3f} / {macro:.3f}"


def texts(documents):
    return [each.text for each in documents]


def tfidf(corpus, options, folder):
    words = TfidfVectorizer(sublinear_tf=True).fit(texts([*corpus.train, *corpus.pool]))
    rows = words.transform(texts(corpus.train))
    ridges = [Ridge(penalty).fit(rows, corpus.targets) for penalty in (0.1, 0.5, 2)]
    return lambda some: np.stack([each.predict(words.transform(texts(some))) for each in ridges])


def setfit(corpus, options, folder):
    import setfit
    from datasets import Dataset

    model = setfit.SetFitModel.from_pretrained(options.model, multi_target_strategy="one-vs-rest")
    model.model_body.max_seq_length = options.max_tokens
    rows = Dataset.from_dict({"text": texts(corpus.train), "label": corpus.targets * 1})
    arguments = setfit.TrainingArguments(
        output_dir=str(folder), max_steps=options.setfit_steps, save_strategy="no", report_to="none"
    )
    setfit.Trainer(model=model, args=arguments, train_dataset=rows).train()

    def outputs(documents):
        chances = model.predict_proba(texts(documents), as_numpy=True).clip(1e-6, 1 - 1e-6)
        return np.log(chances / (1 - chances))[None]

    return outputs


def encoder_settings(options, **recipe):
    sizes = {"max_tokens": options.max_tokens, "stopping_patents": options.stopping_patents}
    return EncoderSettings(model=options.model, **sizes, **recipe)


def encoder(corpus, options, folder, **recipe):
    trainer = corpus.trainer(encoder_settings(options, **recipe))
    return trainer.fit(trainer.rows.blocks(), [1], SEED).outputs


def kernel_ridge(corpus, options, folder):
    memo = Memo(options.memo or folder / "memo.sqlite")
    trainer = corpus.trainer(KernelRidgeSettings(), memo=memo)
    return trainer.fit(trainer.rows.blocks(), [1], SEED).outputs


CONTENDERS = {
    "tfidf": tfidf,
    "setfit": setfit,
    "study": partial(encoder, **STUDY),
    "encoder": encoder,
    "kernel_ridge": kernel_ridge,
}


def fine_tuning_parser(description):
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--train", default="train_few")
    parser.add_argument("--model", default=DEFAULT_EMBEDDER)
    parser.add_argument("--max-tokens", type=int, default=256)
    parser.add_argument("--stopping-patents", type=int)
    parser.add_argument(
        "--cpu-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="count processor time: with OMP_NUM_THREADS=1, for a machine that has other work",
    )
    return parser


def main():
    parser = fine_tuning_parser(__doc__)
    parser.add_argument("--setfit-steps", type=int, default=-1, help="default: every pair once")
    parser.add_argument("--memo", type=Path, help="a project's memo, for its embeddings")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    options = parser.parse_args()
    corpus = Corpus(options.corpus, options.train)
    print(
        "| Contender | Validation micro F1 | Test micro / macro F1 | Seconds |\n|---|---|---|---|"
    )
    for name in options.only:
        with TemporaryDirectory() as folder:
            began = options.clock()
            scores = corpus.scored(CONTENDERS[name](corpus, options, Path(folder)))
            print(f"| {name} | {scores} | {options.clock() - began:.0f} |", flush=True)


if __name__ == "__main__":
    main()
