"""Invented patents, each made of words that belong to its labels."""

import numpy as np

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_core.taxonomy import Label, Taxonomy

TAXONOMY = Taxonomy(
    [
        Label("move", "Mobility"),
        Label("chair", "Wheelchairs", "move"),
        Label("cane", "Walking canes", "move"),
        Label("ear", "Hearing aids"),
    ]
)
WORDS = {
    "chair": "wheel seat joystick armrest footplate caster brake ramp recline cushion",
    "cane": "stick handle ferrule gait tip grip shaft stride balance telescopic",
    "ear": "microphone receiver acoustic feedback cochlear earmould amplifier tinnitus sound noise",
}
FILLER = [
    f"{a}{b}{c}" for a in "bdfgklmnprst" for b in "aeiou" for c in ("lon", "rix", "mat", "pe")
]


def text(label, random, words=40):
    own = random.choice(WORDS[label].split(), words // 2)
    return " ".join(random.permutation([*own, *random.choice(FILLER, words - len(own))])) + "."


def patents(count, seed=0, prefix="p"):
    random = np.random.default_rng(seed)
    labels = [list(WORDS)[number % len(WORDS)] for number in range(count)]
    return [
        Document(
            id=f"{prefix}{number}",
            title=text(label, random, 6),
            abstract=text(label, random),
            labels=TAXONOMY.with_ancestors([label]),
        )
        for number, label in enumerate(labels)
    ]


def synthetic(document, **changes):
    fields = {name: getattr(document, name) for name in ("title", "abstract", "labels")}
    fields |= {"id": f"s-{document.id}", "generator": "toy", "strategy": "synthesis"}
    return SyntheticDocument(**fields | changes)


def holdout(train=12):
    validation, test = patents(30, seed=1, prefix="v"), patents(30, seed=2, prefix="t")
    return split_documents([patents(train)], SplitSettings(), validation=validation, test=test)


def folds(count=45):
    return split_documents([patents(count)], SplitSettings())


def result_of(trainer, *sources):
    """Each source gets all of the trainer's added rows."""
    return trainer.run(trainer.rows.blocks([(each, trainer.added) for each in sources]), 0)


def model_of(trainer, result):
    last = result.rounds[-1]
    return trainer.model(trainer.rows.blocks(), 0, last.weights[0], last.variant[0])
