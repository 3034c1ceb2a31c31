"""Where a network runs, in which number format, and how much it reads at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from patsynth_core.hardware import choose_device, has_bfloat16
from patsynth_train.settings import ComputeSettings

# On a CPU, short passes stay in the cache and lose no speed.
CPU_TOKENS, ACCELERATOR_TOKENS = 768, 4096
MOST_PADDING = 1 / 8

Tokens = Sequence[int]


@dataclass(frozen=True)
class Runtime:
    settings: ComputeSettings
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def of(cls, settings: ComputeSettings) -> "Runtime":
        device = choose_device(settings.device)
        halved = settings.precision == "auto" and has_bfloat16(device.type)
        return cls(settings, device, torch.bfloat16 if halved else torch.float32)

    def attention(self, *, encoder: bool) -> str:
        """On a CPU in bfloat16, an encoder's backward pass is slower with SDPA than without."""
        if self.settings.attention != "auto":
            return self.settings.attention
        slow = encoder and self.device.type == "cpu" and self.dtype == torch.bfloat16
        return "eager" if slow else "sdpa"

    @property
    def portable_settings(self) -> dict[str, str]:
        """Those that a saved model takes to another machine."""
        return self.settings.model_dump(include={"precision", "attention"})

    def passes(self, texts: Sequence[Tokens]) -> Iterator[list[int]]:
        """The positions of the texts, in groups of like length that fit one forward pass."""
        usual = CPU_TOKENS if self.device.type == "cpu" else ACCELERATOR_TOKENS
        room = self.settings.tokens_at_once or usual
        group: list[int] = []
        padding = 0
        for row in sorted(range(len(texts)), key=lambda row: -len(texts[row])):
            if group:
                width = len(texts[group[0]])
                padding += width - len(texts[row])
                if width * (len(group) + 1) > room or padding > MOST_PADDING * room:
                    yield group
                    group, padding = [], 0
            group.append(row)
        if group:
            yield group

    def padded(self, texts: Sequence[Tokens], filler: int) -> tuple[Tensor, Tensor]:
        """The tokens, filled up on the right, and a mask of the real ones."""
        rows = [torch.tensor(text, dtype=torch.long) for text in texts]
        tokens = pad_sequence(rows, batch_first=True, padding_value=filler)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        return tokens.to(self.device), mask.to(self.device)

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Seed torch and ask for repeatable kernels, where the device has them."""
        was_strict = torch.are_deterministic_algorithms_enabled()
        torch.manual_seed(seed)
        if self.device.type == "cuda" and not was_strict:
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            if self.device.type == "cuda" and not was_strict:
                torch.use_deterministic_algorithms(False)
