"""Token sequences, and padding them into a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch


@dataclass(frozen=True)
class Tokens:
    """A model's input, and the positions at which its output is read."""

    ids: tuple[int, ...]
    read: tuple[int, ...] = ()
    #: Where a pair's second text starts, for a model that tells the two apart.
    second_segment: int | None = None
    #: The first of the tokens that a gap stands in for.
    replaced: int | None = None

    def masking(self, positions: Sequence[int], mask: int) -> Self:
        """These tokens with the positions masked, and read there."""
        ids = list(self.ids)
        for position in positions:
            ids[position] = mask
        return replace(self, ids=tuple(ids), read=tuple(positions))

    def with_gap(self, masks: Sequence[int]) -> Self:
        """These tokens with some masks in place of the run of positions that is read."""
        first, after = self.read[0], self.read[-1] + 1
        ids = (*self.ids[:first], *masks, *self.ids[after:])
        read = tuple(range(first, first + len(masks)))
        return replace(self, ids=ids, read=read, replaced=self.ids[first])


def padded(sequences: Sequence[Tokens], pad: int, device: str) -> dict[str, torch.Tensor]:
    """A batch as the arguments of a transformers model, padded on the right."""
    lengths = [len(tokens.ids) for tokens in sequences]
    width = max(lengths)
    ids = torch.tensor([tokens.ids + (pad,) * (width - len(tokens.ids)) for tokens in sequences])
    attended = torch.arange(width) < torch.tensor(lengths)[:, None]
    inputs = {"input_ids": ids, "attention_mask": attended.long()}
    if any(tokens.second_segment for tokens in sequences):
        starts = torch.tensor([tokens.second_segment or width for tokens in sequences])
        inputs["token_type_ids"] = (torch.arange(width) >= starts[:, None]).long()
    return {name: tensor.to(device) for name, tensor in inputs.items()}


def read_positions(sequences: Sequence[Tokens]) -> list[int]:
    """Where the positions that are read lie in the padded batch, once it is flattened."""
    width = max(len(tokens.ids) for tokens in sequences)
    return [row * width + at for row, tokens in enumerate(sequences) for at in tokens.read]
