"""Running sequences in batches of a size that suits the device."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import torch

from lexboard.systems.errors import LexboardError
from lexboard.systems.models.tokens import Tokens

Result = TypeVar("Result")

#: On a CPU, larger batches are slower: the allocator maps their memory afresh each time.
CPU_TOKENS = 640
_MPS_TOKENS = 8192
_MOST_CUDA_TOKENS = 32_768
#: A layer's float32 states, feed-forward ones included, in multiples of the hidden size.
_BYTES_PER_HIDDEN_UNIT = 4 * 32
#: As a share of a full batch. A batch costs about this much more than its tokens do.
_MOST_PADDING = 1 / 32


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS has no exception of its own for this."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


@dataclass
class Batcher:
    """Batches hold up to `budget` tokens with padding, and shrink if memory runs out."""

    budget: int

    @classmethod
    def suiting(cls, device: str, hidden_size: int, logits_per_token: int = 0) -> Self:
        """On CUDA, as many tokens as take half of the memory that is free."""
        if not device.startswith("cuda"):
            return cls(CPU_TOKENS if device == "cpu" else _MPS_TOKENS)
        torch.cuda.empty_cache()  # What torch holds in reserve does not count as free.
        free, _ = torch.cuda.mem_get_info(device)
        per_token = hidden_size * _BYTES_PER_HIDDEN_UNIT + 4 * logits_per_token
        return cls(min(free // 2 // per_token, _MOST_CUDA_TOKENS))

    def map(
        self,
        forward: Callable[[list[int]], Iterable[Result]],
        sequences: Sequence[Tokens],
        key: Callable[[tuple[int, ...]], Any] = len,
    ) -> list[Result]:
        """What `forward` gives for each sequence, called with indices in the order of `key`."""
        order = sorted(range(len(sequences)), key=lambda index: key(sequences[index].ids))
        lengths = [len(tokens.ids) for tokens in sequences]
        results: dict[int, Result] = {}
        while len(results) < len(order):
            try:
                for batch in self._batches(order[len(results) :], lengths):
                    results |= dict(zip(batch, forward(batch), strict=True))
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise LexboardError(
                        "The device has no memory left for even one sentence. Free some, or use "
                        "--device cpu."
                    ) from error
                self.budget = max(lengths[index] for index in batch) * len(batch) // 2
        return [results[index] for index in range(len(order))]

    def _batches(self, order: list[int], lengths: list[int]) -> Iterator[list[int]]:
        """A batch ends early once its padding would cost more than starting another."""
        batch: list[int] = []
        width = tokens = 0
        for index in order:
            width, tokens = max(width, lengths[index]), tokens + lengths[index]
            cells = width * (len(batch) + 1)
            if batch and (cells > self.budget or cells - tokens > self.budget * _MOST_PADDING):
                yield batch
                batch, width, tokens = [], lengths[index], lengths[index]
            batch.append(index)
        yield batch
