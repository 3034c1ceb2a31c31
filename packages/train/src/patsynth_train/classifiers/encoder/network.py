"""An encoder with its head."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForSequenceClassification

from patsynth_core.progress import progress
from patsynth_train.classifiers.neural.runtime import Runtime, Tokens
from patsynth_train.settings import Head

# A `random` head is the one that transformers gives the architecture, and so part of the body.
# A `linear` one has the form of a `fitted` one, but starts at random.
BODIES: dict[Head, Any] = {
    "fitted": AutoModel,
    "linear": AutoModel,
    "random": AutoModelForSequenceClassification,
}


class Network(nn.Module):
    """Weights stay in float32, and off the device except while `at_work`."""

    def __init__(self, body: Any, head: Head, runtime: Runtime) -> None:
        super().__init__()
        self.body, self.head, self.runtime = body, head, runtime
        if head != "random":
            self.linear = nn.Linear(body.config.hidden_size, body.config.num_labels)
        self.eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        features = self.features(input_ids, attention_mask)
        return features if self.head == "random" else self.linear.forward(features)

    def features(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The mean over a text's tokens. For the architecture's own head, its logits."""
        halved = self.runtime.dtype == torch.bfloat16
        with torch.autocast(self.runtime.device.type, torch.bfloat16, enabled=halved):
            found: Tensor = self.body(input_ids=input_ids, attention_mask=attention_mask)[0].float()
        if self.head == "random":
            return found
        return (found * attention_mask[..., None]).sum(dim=1) / attention_mask.sum(1, keepdim=True)

    def head_parameters(self) -> list[nn.Parameter]:
        pretrained = set(self.body.base_model.parameters())
        return [each for each in self.parameters() if each not in pretrained]

    def inputs(self, texts: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        return self.runtime.padded(texts, self.body.config.pad_token_id or 0)

    @torch.no_grad()
    def over(
        self, texts: Sequence[Tokens], read: Callable[[Tensor, Tensor], Tensor], *, quiet: bool
    ) -> Tensor:
        """What `read` gives for each of any number of texts, in their order."""
        found, order = [], []
        with progress("Encoding", len(texts), quiet=quiet) as advance:
            for rows in self.runtime.passes(texts):
                found.append(read(*self.inputs([texts[row] for row in rows])))
                order += rows
                advance(len(rows))
        return torch.cat(found)[torch.tensor(order).argsort()]

    @contextmanager
    def at_work(self) -> Iterator[None]:
        self.to(self.runtime.device)
        try:
            yield
        finally:
            self.cpu()
