"""Training a LoRA adapter to answer with the labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from patsynth_core.arrays import Bools, Integers
from patsynth_train.classifiers import Task
from patsynth_train.classifiers.instruction.adapter import AdaptedModel, Base
from patsynth_train.classifiers.instruction.classifier import Instructed
from patsynth_train.classifiers.instruction.dialogue import Dialogue, Script
from patsynth_train.classifiers.neural.loop import Objective, fine_tune
from patsynth_train.classifiers.neural.pretrained import open_tokenizer
from patsynth_train.classifiers.neural.runtime import Runtime, Tokens
from patsynth_train.classifiers.neural.stopping import stopping_score
from patsynth_train.fields import Fields
from patsynth_train.settings import InstructionSettings
from patsynth_train.training_set import TrainingSet

UNSCORED = -100


def answer_losses(model: AdaptedModel, texts: Sequence[Tokens], starts: Sequence[int]) -> Tensor:
    """Each text's mean cross-entropy from `starts` on. No logits are computed for the prompts."""
    tokens, mask = model.runtime.padded(texts, 0)
    targets = tokens.masked_fill(mask == 0, UNSCORED)
    for row, start in enumerate(starts):
        targets[row, :start] = UNSCORED
    targets = targets[:, min(starts) :]
    logits = model.network(
        input_ids=tokens[:, :-1],
        attention_mask=mask[:, :-1],
        logits_to_keep=targets.shape[1],
        use_cache=False,
    ).logits.float()
    losses = cross_entropy(
        logits.flatten(0, 1), targets.flatten(), ignore_index=UNSCORED, reduction="none"
    )
    return losses.view_as(targets).sum(dim=1) / (targets != UNSCORED).sum(dim=1)


class InstructionLearner:
    def __init__(self, settings: InstructionSettings, task: Task) -> None:
        self._settings, self._task = settings, task
        runtime, tokenizer = Runtime.of(settings), open_tokenizer(settings)
        script = Script.of(tokenizer, task.taxonomy, settings.max_tokens)
        self.dialogue = Dialogue(script, tokenizer.backend_tokenizer, Fields.of(settings))
        self.model = AdaptedModel(Base.of(settings), runtime)
        self.variants: list[dict[str, Any]] = [{}]

    def fit(
        self, examples: TrainingSet, seed: int, stopping: TrainingSet | None, variant: int | None
    ) -> Instructed:
        model, settings = self.model, self._settings
        listed = [self._listed(row) for row in examples.labels]
        prompts = self.dialogue.prompts(examples.documents)
        answers = map(self.dialogue.script.answer, listed)
        texts = [prompt + answer for prompt, answer in zip(prompts, answers, strict=True)]

        def losses(rows: Integers) -> Tensor:
            starts = [len(prompts[row]) for row in rows]
            return answer_losses(model, [texts[row] for row in rows], starts)

        def current(*, quiet: bool) -> Instructed:
            return Instructed(
                model=model,
                adapter=model.weights(),
                dialogue=self.dialogue,
                taxonomy=self._task.taxonomy,
                most_labels=max(1, *map(len, listed)),
                quiet=quiet,
            )

        objective, metric = (
            Objective(examples=examples, texts=texts, losses=losses),
            self._task.metric,
        )
        score = stopping_score(
            lambda some: current(quiet=True).outputs(some)[0], stopping, settings, metric
        )
        with model.runtime.seeded(seed):
            model.reset()
            fine_tune(model.network, objective, settings, model.runtime, seed=seed, score=score)
        return current(quiet=False)

    def _listed(self, labels: Bools) -> list[int]:
        """The columns that an answer names. Parents go without saying."""
        taxonomy = self._task.taxonomy
        given = [taxonomy.ids[column] for column in np.flatnonzero(labels)]
        return [taxonomy.column[label] for label in taxonomy.most_specific(given)]
