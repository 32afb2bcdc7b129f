"""The default back end: the same scores as minicons, with less work and faster kernels.

Nothing here is written for one architecture. Each shortcut is tried on a small batch first,
and is taken only if it leaves the output as it was.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice

import torch
from torch import nn

from lexboard.systems.engine.execution import Execution
from lexboard.systems.instances import Instance
from lexboard.systems.models.batching import Batcher, Result
from lexboard.systems.models.choice import Model
from lexboard.systems.models.interface import CausalModel, MaskedModel
from lexboard.systems.models.shortcuts import (
    Rows,
    computing_only,
    head_only_at,
    position_wise_layers,
    states_after,
)
from lexboard.systems.models.tokens import Tokens, padded

#: Bounds the logits of one batch, which are 4 bytes each.
_MAX_LOGITS = 120_000_000
#: The first layer's query, key and value are among this many.
_FRONT_LAYERS = 3
#: The last layer's query, attention output and feed-forward layers are among this many.
_TAIL_LAYERS = 7
#: For fewer sequences, finding the shortcuts takes longer than going without.
_WORTH_PROBING = 8
#: As many sequences as tokens, so that a model that swaps the two axes is found out.
_PROBE = [
    Tokens((10, 11, 12, 13), (1,)),
    Tokens((10, 11, 14, 15), (2,)),
    Tokens((10, 16, 12), (0,)),
    Tokens((17, 11, 12, 13), (3,)),
]


def _same(left: torch.Tensor, right: torch.Tensor) -> bool:
    return bool((left - right).norm() <= 1e-4 * right.norm())


def _log_probabilities(
    logits: torch.Tensor, rows: torch.Tensor, tokens: torch.Tensor
) -> torch.Tensor:
    """Each token's log-probability in its row. This overwrites the logits, to spare a copy."""
    chosen = logits[rows, tokens]
    highest = logits.amax(-1, keepdim=True)
    return chosen - highest[rows, 0] - logits.sub_(highest).exp_().sum(-1).log_()[rows]


class TunedCausal(CausalModel):
    """Computes a prefix that sentences share once."""

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self._sharing = position_wise_layers(self.network.base_model)
        if not _same(self._probe(self._sharing), self._probe([])):
            self._sharing = []
        self.batcher = Batcher.suiting(self.device, self.width, self.vocabulary)
        if self.device == "cpu":
            # Shared prefixes leave far fewer rows to compute than the batch has tokens.
            self.batcher.budget = min(3 * self.batcher.budget, _MAX_LOGITS // self.vocabulary)

    def _probe(self, layers: list[nn.Module]) -> torch.Tensor:
        return self._logits(_PROBE, Rows.with_distinct_prefixes(_PROBE, self.device), layers)

    @torch.inference_mode()
    def _logits(self, batch: list[Tokens], rows: Rows, layers: list[nn.Module]) -> torch.Tensor:
        inputs = padded(batch, self.pad, self.device)
        # Padding comes last, so no token that is read attends to it.
        with computing_only(rows, layers), head_only_at(rows, self.network.base_model):
            logits: torch.Tensor = self.network(inputs["input_ids"], use_cache=False).logits[0]
        return logits

    @torch.inference_mode()
    def _log_probability(self, sequences: list[tuple[int, ...]]) -> list[float]:
        def forward(batch: list[int]) -> list[float]:
            chosen = [contexts[index] for index in batch]
            rows = Rows.with_distinct_prefixes(chosen, self.device)
            following = padded([Tokens(sequences[i][1:]) for i in batch], 0, self.device)
            logits = self._logits(chosen, rows, self._sharing)
            scores = _log_probabilities(logits, rows.stands_for, following["input_ids"])
            return (scores * following["attention_mask"]).cpu().double().sum(-1).tolist()

        contexts = [Tokens(ids[:-1]) for ids in sequences]
        return self.batcher.map(forward, contexts, key=tuple)


class TunedMasked(MaskedModel):
    """Runs the head, and most of the last layer, only at the positions that are read.

    Until the first attention mixes them, copies of a sentence also share their equal tokens.
    """

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self._front: list[nn.Module] = []
        self._tail: list[nn.Module] = []
        self._has_probed = False

    def _find_shortcuts(self) -> None:
        self._has_probed = True
        layers = position_wise_layers(self.network.base_model)
        last = self.network.config.num_hidden_layers
        expected = self._states(_PROBE, last)
        trials = ((self._front, layers[:_FRONT_LAYERS]), (self._tail, layers[-_TAIL_LAYERS:]))
        for narrowed, candidates in trials:
            for layer in candidates:
                narrowed.append(layer)
                if not _same(self._states(_PROBE, last), expected):
                    narrowed.pop()

    @contextmanager
    def _shortcuts(self, batch: list[Tokens]) -> Iterator[Rows]:
        read = Rows.that_are_read(batch, self.device)
        distinct = Rows.with_distinct_tokens(batch, self.device)
        with (
            torch.inference_mode(),
            computing_only(distinct, self._front),
            computing_only(read, [layer for layer in self._tail if layer not in self._front]),
        ):
            yield read

    def _states(self, batch: list[Tokens], layer: int) -> torch.Tensor:
        with self._shortcuts(batch) as read:
            inputs = padded(batch, self.pad, self.device)
            if layer < self.network.config.num_hidden_layers:
                return read.pick(states_after(self.network.base_model, inputs, layer))[0]
            return read.pick(self.network.base_model(**inputs).last_hidden_state)[0]

    def _logits(self, batch: list[Tokens]) -> torch.Tensor:
        with self._shortcuts(batch) as read, head_only_at(read, self.network.base_model):
            logits: torch.Tensor = self.network(**padded(batch, self.pad, self.device)).logits[0]
        return logits

    def _read(
        self,
        sequences: Sequence[Tokens],
        network: Callable[[list[Tokens]], torch.Tensor],
        reader: Callable[[int, torch.Tensor], Result],
    ) -> list[Result]:
        def forward(batch: list[int]) -> Iterator[Result]:
            output = network([sequences[index] for index in batch])
            return map(reader, batch, output.split([len(sequences[i].read) for i in batch]))

        if len(sequences) >= _WORTH_PROBING and not self._has_probed:
            self._find_shortcuts()
        return self.batcher.map(forward, sequences)

    def predict(
        self, sequences: Sequence[Tokens], reader: Callable[[int, torch.Tensor], Result]
    ) -> list[Result]:
        return self._read(sequences, self._logits, reader)

    def pseudo_log_likelihood(
        self, instances: Sequence[Instance], window: int | None
    ) -> list[float]:
        sentences = self.encode(instances)
        reads = [self.scored_positions(tokens, window) for tokens in sentences]
        copies = [
            replace(t, read=(at,)) for t, ats in zip(sentences, reads, strict=True) for at in ats
        ]
        scores = iter(self.masked_log_probability(copies))
        return [sum(islice(scores, len(positions))) for positions in reads]

    def _pooled_states(self, instances: Sequence[Instance], layer: int) -> torch.Tensor:
        states = partial(self._states, layer=layer)
        return torch.stack(self._read(self.encode(instances), states, lambda _, rows: rows.mean(0)))
