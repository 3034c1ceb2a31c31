"""Training a LoRA adapter on prompts with answers in free text."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from patsynth_core.arrays import Integers
from patsynth_core.engine import Request
from patsynth_core.errors import TrainingError
from patsynth_core.files import replacing
from patsynth_core.progress import note
from patsynth_train.classifiers.instruction.adapter import AdaptedModel, Base
from patsynth_train.classifiers.instruction.fitting import answer_losses
from patsynth_train.classifiers.neural.loop import Objective, fine_tune
from patsynth_train.classifiers.neural.pretrained import open_tokenizer
from patsynth_train.classifiers.neural.runtime import Runtime
from patsynth_train.settings import InstructionSettings
from patsynth_train.training_set import TrainingSet


def tune_to_answer(
    dialogues: Sequence[tuple[Request, str]],
    settings: InstructionSettings,
    folder: Path,
    *,
    encode: Callable[[Any, Request], list[int]],
    seed: int,
) -> None:
    """Saves the model with the adapter merged in, so that any engine can load the folder.

    `encode` gives a request's tokens from the tokenizer, as the engine will make them.
    """
    tokenizer, texts, starts = open_tokenizer(settings), [], []
    for request, answer in dialogues:
        prompt = encode(tokenizer, request)
        reply = [*tokenizer.encode(answer, add_special_tokens=False), tokenizer.eos_token_id]
        if len(prompt) + len(reply) <= settings.max_tokens:
            texts.append(prompt + reply)
            starts.append(len(prompt))
    if not texts:
        raise TrainingError(f"No example for {settings.model} fits {settings.max_tokens} tokens.")
    note(f"{len(texts):,} of {len(dialogues):,} examples fit {settings.max_tokens:,} tokens.")
    model = AdaptedModel(Base.of(settings), Runtime.of(settings))

    def losses(rows: Integers) -> Tensor:
        return answer_losses(model, [texts[row] for row in rows], [starts[row] for row in rows])

    unlabelled = TrainingSet([], np.empty((len(texts), 0), bool), np.ones(len(texts)))
    objective = Objective(examples=unlabelled, texts=texts, losses=losses)
    with model.runtime.seeded(seed):
        model.reset()
        fine_tune(model.network, objective, settings, model.runtime, seed=seed, score=None)
    with replacing(folder) as draft:
        model.network.merge_and_unload().save_pretrained(draft)
        tokenizer.save_pretrained(draft)
