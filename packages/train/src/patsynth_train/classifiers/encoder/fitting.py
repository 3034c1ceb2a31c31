"""Fine-tuning an encoder, once for each loss."""

from functools import partial

import torch
from torch import Tensor

from patsynth_core.arrays import Integers
from patsynth_train.classifiers import Task
from patsynth_train.classifiers.encoder.classifier import Encoder, Reader
from patsynth_train.classifiers.encoder.head import fit_head
from patsynth_train.classifiers.encoder.network import BODIES, Network
from patsynth_train.classifiers.neural.loop import Objective, fine_tune
from patsynth_train.classifiers.neural.pretrained import open_tokenizer, open_weights
from patsynth_train.classifiers.neural.runtime import Runtime
from patsynth_train.classifiers.neural.stopping import stopping_score
from patsynth_train.fields import Fields
from patsynth_train.losses import LOSSES, Counts
from patsynth_train.settings import EncoderSettings, LossName
from patsynth_train.training_set import TrainingSet


class EncoderLearner:
    def __init__(self, settings: EncoderSettings, task: Task) -> None:
        self._settings, self._task, self._runtime = settings, task, Runtime.of(settings)
        tokenizer = open_tokenizer(settings).backend_tokenizer
        tokenizer.enable_truncation(settings.max_tokens)
        self.reader = Reader(tokenizer, Fields.of(settings))
        self.variants = [{"loss": loss} for loss in settings.losses]

    def fit(
        self, examples: TrainingSet, seed: int, stopping: TrainingSet | None, variant: int | None
    ) -> Encoder:
        settings, networks = self._settings, []
        head_rate = settings.head_learning_rate or settings.learning_rate
        for loss in settings.losses if variant is None else [settings.losses[variant]]:
            with self._runtime.seeded(seed), (network := self.pretrained()).at_work():
                objective = self.prepare(network, examples, loss)
                logits = partial(self.reader.logits, network)
                fine_tune(
                    network,
                    objective,
                    settings,
                    self._runtime,
                    seed=seed,
                    score=stopping_score(logits, stopping, settings, self._task.metric),
                    dropout=settings.dropout,
                    own_rates=dict.fromkeys(network.head_parameters(), head_rate),
                )
            networks.append(network)
        return Encoder(self.reader, networks)

    def pretrained(self) -> Network:
        body = open_weights(
            BODIES[self._settings.head],
            self._settings.model,
            self._settings.revision,
            num_labels=len(self._task.taxonomy),
            ignore_mismatched_sizes=True,
            attn_implementation=self._runtime.attention(encoder=True),
            dtype=torch.float32,
        )
        return Network(body, self._settings.head, self._runtime)

    def prepare(self, network: Network, examples: TrainingSet, loss_name: LossName) -> Objective:
        """Tokenise the examples, and fit the head to them if it is of that kind."""
        texts = self.reader.tokens(examples.documents)
        targets, weights = (
            torch.tensor(each, dtype=torch.float32, device=self._runtime.device)
            for each in (examples.labels, examples.weights)
        )
        loss, counts = LOSSES[loss_name], Counts.of(targets, weights)
        if network.head == "fitted":
            features = network.over(texts, network.features, quiet=False)
            first = weights * weights.new_tensor(examples.phases[0])
            fit_head(network.linear, features, lambda z: first @ loss(z, targets, counts).sum(1))

        def losses(rows: Integers) -> Tensor:
            logits = network(*network.inputs([texts[row] for row in rows]))
            return loss(logits, targets[rows.tolist()], counts).mean(dim=1)

        return Objective(examples=examples, texts=texts, losses=losses)
