"""Examples a second of patsynth's training loop and of the Hugging Face Trainer at its defaults.

    python benchmarks/finetune_speed.py CORPUS --train train_300 --epochs 1

CORPUS is as for peers.py. All start from the same network, with its head fitted, and use the
Trainer's default batch size, learning rate and schedule. Loading and scoring are not timed.
"""

import copy
from functools import partial
from tempfile import TemporaryDirectory

import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import (
    AutoTokenizer,
    DataCollatorWithPadding,
    PrinterCallback,
    Trainer,
    TrainingArguments,
)

from patsynth_core.rounds import VALIDATION
from patsynth_train.classifiers.neural.loop import fine_tune
from patsynth_train.classifiers.neural.runtime import Runtime
from patsynth_train.thresholds import DecisionRule, f1
from patsynth_train.training_set import TrainingSet
from peers import SEED, Corpus, encoder_settings, fine_tuning_parser

TRAINER_DEFAULTS = {"batch_size": 8, "learning_rate": 5e-5, "warmup_share": 0, "weight_decay": 0}


class WithLoss(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, input_ids, attention_mask, labels):
        logits = self.network(input_ids, attention_mask)
        return {"loss": binary_cross_entropy_with_logits(logits, labels)}


def hugging_face(network, objective, settings, tokenizer):
    """Pads each batch to its longest text, as the Trainer does when it is given a tokenizer."""
    rows = [
        {"input_ids": text, "labels": labels.astype(float).tolist()}
        for text, labels in zip(objective.texts, objective.examples.labels, strict=True)
    ]
    with TemporaryDirectory() as folder:
        trainer = Trainer(
            WithLoss(network),
            TrainingArguments(
                folder, num_train_epochs=settings.epochs, save_strategy="no", disable_tqdm=True
            ),
            train_dataset=rows,
            data_collator=DataCollatorWithPadding(tokenizer),
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()


def patsynth(network, objective, settings, dropout):
    network.runtime = Runtime.of(settings.model_copy(update={"precision": "auto"}))
    network.body.set_attn_implementation(network.runtime.attention(encoder=True))
    with network.runtime.seeded(SEED):
        fine_tune(
            network, objective, settings, network.runtime, seed=SEED, score=None, dropout=dropout
        )


def contenders(model):
    return {
        "Trainer": partial(hugging_face, tokenizer=AutoTokenizer.from_pretrained(model)),
        "patsynth": partial(patsynth, dropout=True),
        "patsynth, `dropout: false`": partial(patsynth, dropout=False),
    }


def main():
    parser = fine_tuning_parser(__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args()
    corpus = Corpus(options.corpus, options.train)
    # Mixed precision is part of the network, and the Trainer's default is to have none.
    settings = encoder_settings(
        options, epochs=options.epochs, precision="float32", **TRAINER_DEFAULTS
    )
    learner, validation = corpus.trainer(settings).learner, corpus.split.part(VALIDATION)
    truth, baseline = corpus.taxonomy.matrix(validation), None
    print("| Loop | Examples/s | Ratio | Validation micro F1 |\n|---|---|---|---|")
    with (network := learner.pretrained()).at_work():
        objective = learner.prepare(network, TrainingSet.of(corpus.train, corpus.taxonomy), "bce")
        start = copy.deepcopy(network.state_dict())
        for name, train in contenders(settings.model).items():
            network.load_state_dict(start)
            began = options.clock()
            train(network, objective, settings)
            rate = options.epochs * len(corpus.train) / (options.clock() - began)
            baseline = baseline or rate
            logits = learner.reader.logits(network.eval(), validation)
            labels = DecisionRule.tuned(logits, truth, "micro_f1").labels(logits, corpus.taxonomy)
            quality = f1(truth, labels, "micro_f1")
            print(f"| {name} | {rate:.1f} | {rate / baseline:.2f} | {quality:.3f} |", flush=True)


if __name__ == "__main__":
    main()
