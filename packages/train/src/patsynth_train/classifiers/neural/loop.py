"""The training loop: AdamW with a linear schedule, clipped gradients and early stopping."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from patsynth_core.arrays import Integers
from patsynth_core.errors import TrainingError
from patsynth_core.progress import note, progress
from patsynth_train.classifiers.neural.runtime import Runtime, Tokens
from patsynth_train.classifiers.neural.stopping import BestEpoch, Score
from patsynth_train.settings import FineTuningSettings
from patsynth_train.training_set import TrainingSet

LONGEST_GRADIENT = 1.0


@dataclass(frozen=True, kw_only=True)
class Objective:
    """`texts` has the tokens of each example, and `losses` gives one loss for each row named."""

    examples: TrainingSet
    texts: Sequence[Tokens]
    losses: Callable[[Integers], Tensor]

    def batches(self, size: int, random: np.random.Generator, phase: int = 0) -> list[Integers]:
        """One epoch. No row comes again before all have come."""
        examples, rows = self.examples, np.flatnonzero(self.examples.phases[phase])
        count = examples.epoch_rows or len(rows)
        order = np.concatenate([random.permutation(rows) for _ in range(0, count, len(rows))])
        order = order[:count]
        if examples.late is None or not examples.interleaved:
            return _cut(order, size)
        # The kind with fewer batches is spread evenly among the other.
        kinds = [_cut(order[examples.late[order] == late], size) for late in (False, True)]
        placed = [
            ((number + 0.5) / len(kind), batch)
            for kind in kinds
            for number, batch in enumerate(kind)
        ]
        return [batch for _, batch in sorted(placed, key=lambda each: each[0])]

    def backward(self, batch: Integers, runtime: Runtime) -> float:
        """Add the gradient of the batch's weighted loss, and return that loss.

        Batches drawn by length would hold only label names, or only synthetic text. So a batch is
        drawn at random, and is then cut by length: the same gradient, with hardly any padding.
        """
        weights, total = self.examples.weights, torch.zeros((), device=runtime.device)
        for group in runtime.passes([self.texts[row] for row in batch]):
            losses = self.losses(batch[group])
            loss = losses @ losses.new_tensor(weights[batch[group]] / weights.mean() / len(batch))
            loss.backward()
            total += loss.detach()
        return total.item()


def _cut(rows: Integers, size: int) -> list[Integers]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def fine_tune(
    network: nn.Module,
    objective: Objective,
    settings: FineTuningSettings,
    runtime: Runtime,
    *,
    seed: int,
    score: Score | None,
    dropout: bool = True,
    own_rates: Mapping[nn.Parameter, float] = {},
) -> None:
    """Leaves the network at its best epoch by `score`, or at the last without one.

    `own_rates` replace the learning rate for some parameters. Two phases share the epochs, and the
    second has half the learning rates.
    """
    phases = len(objective.examples.phases)
    for phase in range(phases):
        rates = {
            each: own_rates.get(each, settings.learning_rate) / 2**phase
            for each in network.parameters()
            if each.requires_grad
        }
        paced = settings.model_copy(update={"epochs": math.ceil(settings.epochs / phases)})
        _train(network, objective, phase, rates, paced, runtime, seed, score, dropout)


def _train(
    network: nn.Module,
    objective: Objective,
    phase: int,
    rates: Mapping[nn.Parameter, float],
    settings: FineTuningSettings,
    runtime: Runtime,
    seed: int,
    score: Score | None,
    dropout: bool,
) -> None:
    parameters = list(rates)
    random = np.random.default_rng(seed)
    epochs = [objective.batches(settings.batch_size, random, phase) for _ in range(settings.epochs)]
    steps = sum(map(len, epochs))
    optimizer = _optimizer(rates, settings.weight_decay)
    schedule = get_linear_schedule_with_warmup(optimizer, int(settings.warmup_share * steps), steps)
    best, step = BestEpoch(parameters), 0
    with progress(f"Fine-tuning {settings.model}", steps) as advance:
        for epoch, batches in enumerate(epochs, start=1):
            network.train(dropout)
            for batch in batches:
                step += 1
                try:
                    _require_finite("loss", objective.backward(batch, runtime), step, settings)
                    length = nn.utils.clip_grad_norm_(parameters, LONGEST_GRADIENT).item()
                    _require_finite("gradient", length, step, settings)
                    optimizer.step()
                except torch.OutOfMemoryError as error:
                    raise TrainingError(
                        f"Fine-tuning {settings.model} ran out of memory at step {step}: lower "
                        "`tokens_at_once` (try 1024) or `max_tokens`."
                    ) from error
                optimizer.zero_grad()
                schedule.step()
                advance(1)
            network.eval()
            # The loss before a step says nothing of the weights that the step leaves.
            with torch.no_grad():
                largest = torch.stack([each.abs().max().float() for each in parameters]).max()
                _require_finite("largest weight", largest.item(), step, settings)
            if score and settings.patience:
                best.consider(epoch, _require_finite("validation score", score(), step, settings))
                if epoch - best.epoch >= settings.patience:
                    break
    if best.epoch:
        best.restore()
        note(f"Kept epoch {best.epoch} of {epoch}, with an average precision of {best.score:.3f}.")


def _optimizer(rates: Mapping[nn.Parameter, float], decay: float) -> torch.optim.AdamW:
    """Biases and norms, which have one dimension, do not decay."""
    alike: dict[tuple[float, float], list[nn.Parameter]] = {}
    for parameter, rate in rates.items():
        alike.setdefault((rate, decay if parameter.ndim > 1 else 0), []).append(parameter)
    groups = [{"params": own, "lr": key[0], "weight_decay": key[1]} for key, own in alike.items()]
    return torch.optim.AdamW(groups, fused=True)


def _require_finite(what: str, value: float, step: int, settings: FineTuningSettings) -> float:
    if not math.isfinite(value):
        raise TrainingError(
            f"Fine-tuning {settings.model} failed at step {step}: the {what} is NaN or infinite. "
            "Set `precision: float32` and `attention: eager` for this classifier in params.yaml, "
            "or lower its `learning_rate`."
        )
    return value
