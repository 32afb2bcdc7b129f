"""Attention in a tree of tokens, where each token sees the trunk and its own ancestors.

The trunk's keys are held once, and one product serves all stems, as in Hydragen (Juravsky et al.
2024). So a token's cost does not grow with the number of stems.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Self

import torch

#: Room for a stem's tokens grows by this many at a time.
_SLOTS = 16
#: The distance from a token to one that is not its ancestor.
_UNSEEN = 2**30


class Node(NamedTuple):
    """A token to compute."""

    token: int
    stem: int
    #: The slots, in its stem's memory, of the tokens that lead up to it and then of itself.
    line: tuple[int, ...]
    is_read: bool


@dataclass
class Memory:
    """One layer's keys, or its values."""

    #: By head, token and channel.
    trunk: torch.Tensor
    #: By stem, head, slot and channel.
    stems: torch.Tensor

    @classmethod
    def like(cls, states: torch.Tensor, stems: int) -> Self:
        """An empty memory for states that are laid out as the trunk's are."""
        heads, _, channels = states.shape
        return cls(
            states.new_zeros(heads, 0, channels), states.new_zeros(stems, heads, 0, channels)
        )


class Layout:
    """Where the tokens of one forward pass lie in the tree."""

    def __init__(self, nodes: Sequence[Node], trunk: int, slots: int, device: torch.device) -> None:
        self._slots = slots + -slots % _SLOTS
        turns: defaultdict[int, count[int]] = defaultdict(count)
        places = [(n.stem, next(turns[n.stem]), n.line[-1], trunk + len(n.line) - 1) for n in nodes]
        self._stem, self._turn, self._slot, self.positions = torch.tensor(places, device=device).T
        self._turns = max(map(next, turns.values()))
        own = torch.full((len(nodes), self._slots), _UNSEEN)
        for row, node in zip(own, nodes, strict=True):
            row[list(reversed(node.line))] = torch.arange(len(node.line))
        shared = self.positions[:, None] - torch.arange(trunk, device=device)
        self._distances = torch.cat([shared, own.to(device)], 1)[:, None]

    def store(self, states: torch.Tensor, memory: Memory) -> None:
        """Put these tokens' keys or values into their slots."""
        if lacking := self._slots - memory.stems.shape[2]:
            memory.stems = torch.nn.functional.pad(memory.stems, (0, 0, 0, lacking))
        memory.stems[self._stem, :, self._slot] = states.transpose(0, 1)

    def attend(
        self, queries: torch.Tensor, keys: Memory, values: Memory, window: int | None
    ) -> torch.Tensor:
        """From scaled queries by head, token and channel, the output as transformers expects it."""
        # By key head, token, query head of that key head, and channel.
        queries = queries.unflatten(0, (len(keys.trunk), -1)).transpose(1, 2).contiguous()
        scores = torch.cat(
            [_times(queries, keys.trunk.mT), self._times_own(queries, keys.stems.mT)], -1
        )
        scores += torch.where(self._distances < (window or _UNSEEN), 0.0, -torch.inf)
        weights = scores.softmax(-1, dtype=torch.float32).to(queries.dtype)
        shared, own = weights.tensor_split([keys.trunk.shape[1]], -1)
        output = _times(shared, values.trunk) + self._times_own(own, values.stems)
        return output.transpose(0, 1).flatten(1, 2)[None]

    def _times_own(self, rows: torch.Tensor, matrices: torch.Tensor) -> torch.Tensor:
        """Each token's rows times the matrix of its stem."""
        padded = rows.new_zeros(*matrices.shape[:2], self._turns, *rows.shape[2:])
        padded[self._stem, :, self._turn] = rows.transpose(0, 1)
        return _times(padded, matrices)[self._stem, :, self._turn].transpose(0, 1)


def _times(rows: torch.Tensor, matrices: torch.Tensor) -> torch.Tensor:
    """One product for all tokens and all query heads that share a matrix."""
    return torch.unflatten(rows.flatten(-3, -2) @ matrices, -2, rows.shape[-3:-1])
