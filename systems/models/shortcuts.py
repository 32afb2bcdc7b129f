"""Leaving out the rows of a batch that a layer need not compute.

A position-wise layer gives equal outputs for equal rows, and an output that nothing reads need not
be right. So such a layer can take a few rows, and have its output spread back over the batch.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self, cast

import torch
from torch import nn

from lexboard.systems.models.int8 import Int8Linear
from lexboard.systems.models.kernels import FastLinear
from lexboard.systems.models.tokens import Tokens, read_positions


@dataclass(frozen=True)
class Rows:
    """The rows of a padded batch to compute, and for each position the one that stands for it."""

    computed: torch.Tensor
    stands_for: torch.Tensor

    @classmethod
    def that_are_read(cls, sequences: Sequence[Tokens], device: str) -> Self:
        computed = torch.tensor(read_positions(sequences))
        width = max(len(tokens.ids) for tokens in sequences)
        stands_for = torch.zeros(len(sequences), width, dtype=torch.long)
        stands_for.view(-1)[computed] = torch.arange(len(computed))
        return cls(computed.to(device), stands_for.to(device))

    @classmethod
    def with_distinct_prefixes(cls, sequences: Sequence[Tokens], device: str) -> Self:
        """One row for all positions that the same tokens lead up to."""
        return cls._distinct(sequences, device, lambda t, at, before: (before, t.ids[at]))

    @classmethod
    def with_distinct_tokens(cls, sequences: Sequence[Tokens], device: str) -> Self:
        """One row for all sequences that have the same token in the same place."""
        return cls._distinct(sequences, device, lambda t, at, _: (at, t.ids[at], t.second_segment))

    @classmethod
    def _distinct(
        cls, sequences: Sequence[Tokens], device: str, key: Callable[[Tokens, int, int], Hashable]
    ) -> Self:
        """A row per key of a sequence, a position and the row before it, and none for padding."""
        width = max(len(tokens.ids) for tokens in sequences)
        rows: dict[Hashable, int] = {}
        computed: list[int] = []
        stands_for = [[0] * width for _ in sequences]
        for index, tokens in enumerate(sequences):
            row = -1
            for at in range(len(tokens.ids)):
                row = stands_for[index][at] = rows.setdefault(key(tokens, at, row), len(rows))
                if row == len(computed):
                    computed.append(index * width + at)
        return cls(torch.tensor(computed, device=device), torch.tensor(stands_for, device=device))

    def pick(self, states: torch.Tensor) -> torch.Tensor:
        """The computed rows of a batch's states, as a batch of one sequence."""
        return states.flatten(0, 1).index_select(0, self.computed)[None]


@contextmanager
def computing_only(rows: Rows, layers: Iterable[nn.Module]) -> Iterator[None]:
    """Make position-wise layers compute only some rows."""
    narrowed: set[nn.Module] = set()

    def pick(layer: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(inputs) == 1 and inputs[0].shape[:-1] == rows.stands_for.shape:
            narrowed.add(layer)
            return (rows.pick(inputs[0]),)
        return inputs

    def spread(layer: nn.Module, _inputs: tuple[Any, ...], output: torch.Tensor) -> torch.Tensor:
        if layer not in narrowed:
            return output
        narrowed.remove(layer)
        return nn.functional.embedding(rows.stands_for, output[0])

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(pick))
            hooks.enter_context(layer.register_forward_hook(spread))
        yield


@contextmanager
def head_only_at(rows: Rows, body: nn.Module) -> Iterator[None]:
    """Hand the vocabulary head only some rows of the body's output."""

    def pick(_body: nn.Module, _inputs: tuple[Any, ...], output: Any) -> None:
        output.last_hidden_state = rows.pick(output.last_hidden_state)

    with body.register_forward_hook(pick):
        yield


class _ReachedError(Exception):
    """Ends a forward pass early, with the states that it has reached."""


def states_after(body: Any, inputs: dict[str, torch.Tensor], layers: int) -> torch.Tensor:
    """A body's states after so many of its layers. Where they are a plain stack, it stops there."""

    def stop(_layer: nn.Module, arguments: tuple[Any, ...]) -> None:
        if arguments and arguments[0].shape[:-1] == inputs["input_ids"].shape:
            raise _ReachedError(arguments[0])

    depth = body.config.num_hidden_layers
    stacks = [m for m in body.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    with ExitStack() as hooks:
        if len(stacks) == 1:
            hooks.enter_context(stacks[0][layers].register_forward_pre_hook(stop))
        try:
            states = body(**inputs, output_hidden_states=True).hidden_states[layers]
        except _ReachedError as reached:
            (states,) = reached.args
    return cast(torch.Tensor, states)


def position_wise_layers(module: nn.Module) -> list[nn.Module]:
    """A network's linear layers in order, with each plain feed-forward block taken as one."""
    layers: list[nn.Module] = []
    for name, child in module.named_children():
        is_feed_forward = name == "mlp" and type(child).__name__.endswith("MLP")
        if is_feed_forward or isinstance(child, FastLinear | Int8Linear):
            layers.append(child)
        elif name != "pooler":
            layers += position_wise_layers(child)
    return layers
