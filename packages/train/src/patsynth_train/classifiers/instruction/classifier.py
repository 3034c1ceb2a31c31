"""An instruction-tuned classifier."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save_file
from scipy.special import logit

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.files import write_json
from patsynth_core.progress import progress
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers.instruction.adapter import AdaptedModel, Base, Weights
from patsynth_train.classifiers.instruction.answering import Answerer
from patsynth_train.classifiers.instruction.dialogue import Dialogue, Script
from patsynth_train.classifiers.neural.pretrained import (
    DESCRIPTION,
    TOKENIZER,
    WEIGHTS,
    saved_tokenizer,
)
from patsynth_train.classifiers.neural.runtime import Runtime
from patsynth_train.fields import Fields
from patsynth_train.settings import ComputeSettings

LEAST_CHANCE = 1e-7


@dataclass(frozen=True, kw_only=True)
class Instructed:
    """Classifiers from one learner share `model`. An answer lists `most_labels` at most."""

    model: AdaptedModel
    adapter: Weights
    dialogue: Dialogue
    taxonomy: Taxonomy
    most_labels: int
    quiet: bool

    def outputs(self, documents: Sequence[Document]) -> Floats:
        """The log odds that the answer names a label, or one below it."""
        self.model.use(self.adapter)
        answerer = Answerer(self.model.network, self.dialogue.script)
        implied = self.taxonomy.imply_parents(np.eye(len(self.taxonomy)))
        named = np.empty((len(documents), len(self.taxonomy)))
        with progress("Classifying", len(documents), quiet=self.quiet) as advance:
            for row, prompt in enumerate(self.dialogue.prompts(documents)):
                by_position = answerer.chances(prompt, self.most_labels) @ implied
                named[row] = 1 - (1 - by_position).prod(axis=0)
                advance(1)
        return np.asarray(logit(named.clip(LEAST_CHANCE, 1 - LEAST_CHANCE)), np.float32)[None]

    def only(self, variant: int) -> "Instructed":
        return self

    def save(self, folder: Path) -> None:
        description = {
            "fields": asdict(self.dialogue.fields),
            "compute": self.model.runtime.portable_settings,
            "base": asdict(self.model.base),
            "most_labels": self.most_labels,
            "script": asdict(self.dialogue.script),
        }
        write_json(folder / DESCRIPTION, description)
        self.dialogue.tokenizer.save(str(folder / TOKENIZER))
        save_file(self.adapter, folder / WEIGHTS)


def load(folder: Path, taxonomy: Taxonomy, embed: Embed) -> Instructed:
    description, adapter = load_json(folder / DESCRIPTION), load_file(folder / WEIGHTS)
    script, fields = Script(**description["script"]), Fields(**description["fields"])
    dialogue = Dialogue(script, saved_tokenizer(folder), fields)
    runtime = Runtime.of(ComputeSettings(**description["compute"]))
    model = AdaptedModel(Base(**description["base"]), runtime)
    if _shapes(adapter) != _shapes(model.weights()):
        raise ValueError(f"{WEIGHTS} is not an adapter for {model.base.model}")
    return Instructed(
        model=model,
        adapter=adapter,
        dialogue=dialogue,
        taxonomy=taxonomy,
        most_labels=description["most_labels"],
        quiet=True,
    )


def _shapes(weights: Weights) -> dict[str, Sequence[int]]:
    return {name: tensor.shape for name, tensor in weights.items()}
