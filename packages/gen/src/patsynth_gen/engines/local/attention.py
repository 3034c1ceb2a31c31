"""Attention for tokens of many replies laid end to end, with no padding between them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from patsynth_gen.engines.local.prefixes import Segment

IMPLEMENTATION = "patsynth_packed"
UNSUPPORTED = ("sliding_window", "softcap", "s_aux", "position_bias")
# Tensors that grew with every token would each need a new kernel, and fit no freed memory.
LENGTH_STEP = 16


class Layout(Protocol):
    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """From (head, token, width), with the query already scaled, to (token, head, width)."""
        ...


class Piece(NamedTuple):
    """The positions of a segment that one pass of the model reads."""

    segment: Segment
    positions: range

    @property
    def span(self) -> slice:
        start = self.segment.start
        return slice(self.positions.start - start, self.positions.stop - start)


class Reading:
    """Pieces of prompts, each after all that precedes it. Their states are filled in."""

    def __init__(self, pieces: Sequence[Piece], like: Tensor) -> None:
        self._pieces = pieces
        self._masks = [
            like.new_full((len(positions), positions.stop), -torch.inf).triu(positions.start + 1)
            for _, positions in pieces
        ]

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        sizes = [len(piece.positions) for piece in self._pieces]
        queries, news = query.split(sizes, dim=1), torch.stack((key, value)).split(sizes, dim=2)
        outputs = []
        for piece, mask, asking, new in zip(self._pieces, self._masks, queries, news, strict=True):
            states = states_of(piece.segment)[layer]
            states[:, :, piece.span] = new
            before = [states_of(ancestor)[layer] for ancestor in piece.segment.ancestors]
            seen = torch.cat([*before, states[:, :, : piece.span.stop]], dim=2)
            output = scaled_dot_product_attention(
                asking[None], seen[:1], seen[1:], attn_mask=mask, scale=1.0, enable_gqa=True
            )
            outputs.append(output[0].transpose(0, 1))
        return torch.cat(outputs)


class Writing:
    """One new token a row. It sees its row's shared segments, then the row's own states.

    `own` is (layer, key or value, row, head, token, width), and `lengths` says how much of each
    row is filled. Scores lie side by side, shared positions first, so that one softmax serves.
    """

    def __init__(
        self, own: Tensor, lengths: Sequence[int], shared: Mapping[Segment, list[int]]
    ) -> None:
        device = own.device
        longest = min(own.shape[4], (max(lengths) // LENGTH_STEP + 1) * LENGTH_STEP)
        self._own = own[:, :, : len(lengths), :, :longest]
        self._rows = torch.arange(len(lengths), device=device)
        self._lengths = torch.tensor(lengths, device=device)
        self._shared = [
            (_index(rows, device), slice(segment.start, segment.end), states_of(segment))
            for segment, rows in shared.items()
        ]
        self._own_start = max((segment.end for segment in shared), default=0)
        unfilled = torch.arange(longest, device=device) > self._lengths[:, None]
        self._mask = own.new_zeros(unfilled.shape).masked_fill(unfilled, -torch.inf)[:, None, None]

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        keys, values = self._own[layer]
        keys[self._rows, :, self._lengths] = key.transpose(0, 1)
        values[self._rows, :, self._lengths] = value.transpose(0, 1)
        rows, heads, own_length, width = keys.shape
        # Query heads that share a key head become rows of one product, so keys are read once.
        by_row = query.transpose(0, 1).reshape(rows, heads, -1, width)
        by_head, group = by_row.transpose(0, 1).contiguous(), by_row.shape[2]

        scores = query.new_full((heads, rows, group, self._own_start + own_length), -torch.inf)
        own_scores = scores[..., self._own_start :].transpose(0, 1)
        torch.add(by_row @ keys.mT, self._mask, out=own_scores)
        for users, span, states in self._shared:
            scores[:, users, :, span] = _for_all_rows(by_head[:, users], states[layer, 0].mT)
        weights = scores.softmax(dim=-1)

        output: Tensor = weights[..., self._own_start :].transpose(0, 1) @ values
        output_by_head = output.transpose(0, 1)
        for users, span, states in self._shared:
            output_by_head[:, users] += _for_all_rows(weights[:, users, :, span], states[layer, 1])
        return output.view(rows, heads * group, width)


def states_of(segment: Segment) -> Tensor:
    if segment.states is None:
        raise LookupError("A segment was used before it was read, or after its last user left.")
    return segment.states


def _index(rows: list[int], device: torch.device) -> slice | Tensor:
    """A slice where the ascending rows allow one, since a slice copies nothing."""
    if rows[-1] - rows[0] + 1 == len(rows):
        return slice(rows[0], rows[-1] + 1)
    return torch.tensor(rows, device=device)


def _for_all_rows(left: Tensor, right: Tensor) -> Tensor:
    """(head, row, group, n) times (head, n, m), without a copy of `right` for each row."""
    heads, rows, group, _ = left.shape
    return torch.bmm(left.flatten(1, 2), right).view(heads, rows, group, -1)


def _packed_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    packed_layout: Layout,
    scaling: float | None = None,
    **options: object,
) -> tuple[Tensor, None]:
    if attention_mask is not None or any(options.get(name) is not None for name in UNSUPPORTED):
        raise NotImplementedError("This model's attention is not plain causal attention.")
    scaled = query[0] * (scaling or query.shape[-1] ** -0.5)
    return packed_layout.attend(module.layer_idx, scaled, key[0], value[0])[None], None


AttentionInterface.register(IMPLEMENTATION, _packed_attention)
