"""A causal model's next-token probabilities after many texts that begin alike.

The texts form a tree of tokens: one trunk (a prompt's examples), a stem for each instance, and the
branches that are tried after a stem. Each token of the tree is computed once.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import torch
from torch import nn
from transformers import AttentionInterface

from lexboard.systems.models.loading import trim_heap
from lexboard.systems.models.tree_attention import Layout, Memory, Node

Ids = tuple[int, ...]
#: A stem, and a branch of it.
Path = tuple[Ids, Ids]

#: The most tokens in one forward pass. This bounds the memory of its logits.
_PASS_TOKENS = 384
_ATTENTION = "lexboard_tree"

AttentionInterface.register(_ATTENTION, lambda *inputs, attend, **more: attend(*inputs, **more))


class PlainPasses:
    """The reference, which suits any architecture: a forward pass over the whole of each text."""

    def __init__(self, network: Any, trunk: Ids) -> None:
        self._network, self._trunk = network, trunk

    @torch.inference_mode()
    def following(self, paths: Sequence[Path]) -> Iterator[torch.Tensor]:
        """For each path, the log-probability of every token as the next one."""
        for stem, branch in paths:
            ids = torch.tensor([self._trunk + stem + branch], device=self._network.device)
            output = self._network(ids, use_cache=False, logits_to_keep=1)
            yield output.logits[0, -1].float().log_softmax(-1)

    def forget(self) -> None:
        """It keeps nothing between calls."""


class Tree:
    """Gives what `PlainPasses` gives, with the new tokens of all stems in one forward pass.

    It remembers the stems of the last call, so a later call on any of them adds only its branches.
    """

    def __init__(self, network: Any, trunk: Ids) -> None:
        self._network, self._start = network, 0
        self._layers: list[tuple[Memory, ...]] = []
        self._lines: dict[Ids, dict[Ids, Ids]] = {}
        if trunk:
            list(self.following([(trunk, ())]))
        for memory in (memory for layer in self._layers for memory in layer):
            memory.trunk = memory.stems[0, :, : len(trunk)].clone()
        self._start, self._lines = len(trunk), {}

    @staticmethod
    def suits(network: Any) -> bool:
        """Whether tokens meet only in attention, of a kind that transformers lets us replace."""
        kinds = getattr(network.config.get_text_config(), "layer_types", None) or ()
        return bool(
            network.is_backend_compatible()
            and network.config._attn_implementation == "sdpa"
            and {*kinds} <= {"full_attention", "sliding_attention"}
        )

    @torch.inference_mode()
    def following(self, paths: Sequence[Path]) -> Iterator[torch.Tensor]:
        """For each path, the log-probability of every token as the next one."""
        if any(stem not in self._lines for stem, _ in paths):
            self._plant([stem for stem, _ in paths])
        nodes = [node for path in paths for node in self._grow(*path)]
        try:
            for at in range(0, len(nodes), _PASS_TOKENS):
                for logits in self._forward(nodes[at : at + _PASS_TOKENS]):
                    yield logits.float().log_softmax(-1)
                trim_heap()  # As the stems grow, they leave holes that nothing fills.
        except BaseException:
            self._lines = {}  # Some of their tokens were never computed.
            raise

    def forget(self) -> None:
        """Free the memory of all but the trunk."""
        self._plant([])

    def _plant(self, stems: Sequence[Ids]) -> None:
        self._lines = {stem: {(): ()} for stem in stems}
        for memory in (memory for layer in self._layers for memory in layer):
            memory.stems = Memory.like(memory.trunk, len(self._lines)).stems

    def _grow(self, stem: Ids, branch: Ids) -> list[Node]:
        """The tokens of a path that are new, and in any case its last, whose output is read."""
        lines, index, ids = self._lines[stem], list(self._lines).index(stem), stem + branch
        known = next(length for length in reversed(range(len(ids))) if ids[:length] in lines)
        nodes = []
        for at in range(known, len(ids)):
            line = lines.setdefault(ids[: at + 1], (*lines[ids[:at]], len(lines) - 1))
            nodes.append(Node(ids[at], index, line, at == len(ids) - 1))
        return nodes

    def _forward(self, nodes: list[Node]) -> torch.Tensor:
        network, calls = self._network, count()
        layout = Layout(nodes, self._start, max(map(len, self._lines.values())), network.device)

        def attend(
            _module: nn.Module, query: torch.Tensor, *inputs: torch.Tensor, **options: Any
        ) -> tuple[torch.Tensor, None]:
            new = [states[0] for states in inputs[:2]]
            if (layer := next(calls)) == len(self._layers):
                self._layers.append(tuple(Memory.like(s, len(self._lines)) for s in new))
            for memory, states in zip(self._layers[layer], new, strict=True):
                layout.store(states, memory)
            scaled = query[0] * (options.get("scaling") or query.shape[-1] ** -0.5)
            keys, values = self._layers[layer]
            return layout.attend(scaled, keys, values, options.get("sliding_window")), None

        read = [at for at, node in enumerate(nodes) if node.is_read]
        network.set_attn_implementation(_ATTENTION)
        try:
            logits: torch.Tensor = network(
                torch.tensor([[node.token for node in nodes]], device=network.device),
                position_ids=layout.positions[None],
                use_cache=False,
                logits_to_keep=torch.tensor(read or [0], device=network.device),
                attend=attend,
            ).logits
        finally:
            network.set_attn_implementation("sdpa")
        return logits[0, : len(read)]
