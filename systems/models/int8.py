"""Linear layers that multiply 8-bit integers, with the same rounding on every processor."""

from functools import cache, reduce

import torch
from torch import nn

from lexboard.systems.models.products import float_product, integer_product, packed

_LARGEST = 127
#: How many neighbouring channels are mixed.
_BLOCK = 64
#: Weights are converted this many at a time, which fit in the processor's cache.
_CHUNK = 2**17


class Int8Linear(nn.Module):
    """Each row of inputs and each output's weights has its own scale.

    A few channels of a transformer's states are far larger than the rest, and would use up the
    whole range. Three changes to the inputs prevent that, and the weights are changed to match:
    channels are centred; those that are always wide hand part of their width to the weights
    (SmoothQuant, Xiao et al. 2023); and a rotation spreads any peak that is left over its
    neighbours (QuaRot, Ashkboos et al. 2024). A row's result does not depend on its batch.
    """

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, sample: torch.Tensor
    ) -> None:
        super().__init__()
        centre = sample.median(0).values
        spread = nn.functional.normalize(sample - centre).square().mean(0).sqrt()
        width = (spread / spread.mean().clamp(min=1e-9)).clamp(min=1).sqrt()
        self._gain, self._shift = 1 / width, -centre / width
        self._padding = -len(centre) % _BLOCK
        self._offset = torch.zeros(len(weight)) if bias is None else bias.float().clone()
        integers = torch.empty(len(weight), len(centre) + self._padding, dtype=torch.int8)
        steps = torch.empty(len(weight))
        count = max(_CHUNK // len(centre), 1)
        for rows in (slice(at, at + count) for at in range(0, len(weight), count)):
            exact = weight[rows].float()
            self._offset[rows] += exact @ centre
            integers[rows], steps[rows] = _rounded_weights(self._rotated(exact * width))
        self._product = integer_product(integers, steps)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = self._rotated(torch.addcmul(self._shift, inputs.flatten(0, -2), self._gain))
        reach = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
        steps = reach.clamp_(min=1e-12) / _LARGEST
        outputs = self._product(rows.mul_(1 / steps).round_().to(torch.int8))
        torch.addcmul(self._offset, outputs, steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], len(self._offset))

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        if self._padding:
            rows = nn.functional.pad(rows, (0, self._padding))
        return float_product(rows.reshape(-1, _BLOCK), _rotation(), None).view(rows.shape)


@cache
def _rotation() -> torch.Tensor:
    """Hadamard's matrix, with random signs so that a block of like values gives no peak."""
    pair = torch.tensor([[1.0, 1.0], [1.0, -1.0]])
    signs = torch.randn(_BLOCK, generator=torch.Generator().manual_seed(0)).sign()
    hadamard = reduce(torch.kron, [pair] * (_BLOCK.bit_length() - 1))
    return packed(hadamard * signs / _BLOCK**0.5, _CHUNK // _BLOCK)


def _rounded_weights(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Rows as whole numbers, and what a step of one stands for in each.

    Without VNNI, a processor adds two neighbouring products in 16 bits. So two neighbouring
    weights share one range: their sizes add up to at most 128, and 128 * 255 fits.
    """
    sizes = rows.abs()
    steps = (sizes[:, ::2] + sizes[:, 1::2]).amax(-1).clamp_(min=1e-12) / _LARGEST
    return rows.mul_(1 / steps[:, None]).round_(), steps
