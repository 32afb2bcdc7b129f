"""Matrix products, each on the quickest kernel that this machine and this torch have.

torch's own float32 product goes through MKL, which is half as fast as oneDNN on some processors
and faster on others. oneDNN's operators are private, and are slow where they have no code for the
processor. So the kernels are raced once, and the plain one is always among them.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import TypeVar

import torch
from torch import nn

Product = Callable[[torch.Tensor], torch.Tensor]
Kernel = TypeVar("Kernel")

#: The unsigned byte that stands for an input of zero.
ZERO_POINT = 128
#: The rows, inputs and outputs of the product that is timed.
_RACE = (128, 512, 512)
_LAPS = 4
#: A kernel must take at most this share of the plain one's time to be chosen over it.
_CLEAR_WIN = 0.9


def float_product(
    rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    """A linear layer's output. The weight may be one that `packed` returned."""
    if not (weight.is_cpu and _is_onednn_quicker(weight.dtype)):
        return nn.functional.linear(rows, weight, bias)
    return _on_onednn(rows, weight, bias)


def packed(weight: torch.Tensor, rows: int) -> torch.Tensor:
    """A weight in the layout that is quickest for about so many rows."""
    if weight.is_cpu and not weight.is_mkldnn and _is_onednn_quicker(weight.dtype):
        weight = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
    return weight


def _on_onednn(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return product


@cache
def _is_onednn_quicker(dtype: torch.dtype) -> bool:
    def onednn() -> Product:
        ready = torch.ops.mkldnn._reorder_linear_weight(weight, len(rows))
        return partial(_on_onednn, weight=ready, bias=None)

    rows, weight = (matrix.to(dtype) for matrix in _race_matrices())
    plain = partial(nn.functional.linear, weight=weight)
    return _quickest({False: lambda: plain, True: onednn}, rows)


def integer_product(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    """What multiplies rows of unsigned bytes by int8 weights, and each output by its step."""
    return _integer_kernel()(weight, steps)


def _integers_as_floats(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    """For any processor. It saves memory but no time: a slice of the weights is widened at once."""

    def product(rows: torch.Tensor) -> torch.Tensor:
        signed = rows.float().sub_(ZERO_POINT)
        return torch.cat([signed @ part.float().T for part in weight.split(1024)], -1).mul_(steps)

    return product


def _integers_on_torch(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    columns = weight.T.contiguous()
    return lambda rows: torch._int_mm((rows ^ ZERO_POINT).view(torch.int8), columns) * steps


def _integers_on_onednn(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    ready, zeros = torch.ops.onednn.qlinear_prepack(weight, None), torch.zeros(1, dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, ZERO_POINT, ready, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


INTEGER_KERNELS = (_integers_as_floats, _integers_on_onednn, _integers_on_torch)


@cache
def _integer_kernel() -> Callable[[torch.Tensor, torch.Tensor], Product]:
    rows, weight = _race_matrices()
    operands = weight.to(torch.int8), torch.ones(len(weight))
    entrants = {kernel: partial(kernel, *operands) for kernel in INTEGER_KERNELS}
    return _quickest(entrants, rows.to(torch.uint8))


def _race_matrices() -> tuple[torch.Tensor, torch.Tensor]:
    rows, inputs, outputs = _RACE
    draw = partial(torch.randint, generator=torch.Generator().manual_seed(0))
    return draw(1, 256, (rows, inputs)), draw(-64, 65, (outputs, inputs))


def _quickest(entrants: Mapping[Kernel, Callable[[], Product]], rows: torch.Tensor) -> Kernel:
    """Each entrant prepares a product. It is out if it fails, or disagrees with the first."""
    (best, plain), *others = entrants.items()
    expected, record = plain()(rows).float(), _seconds(plain(), rows)
    for kernel, prepare in others:
        with suppress(AttributeError, RuntimeError, TypeError):
            product = prepare()
            is_right = (product(rows) - expected).norm() < 0.01 * expected.norm()
            if is_right and (seconds := _seconds(product, rows)) < _CLEAR_WIN * record:
                best, record = kernel, seconds
    return best


def _seconds(product: Product, rows: torch.Tensor) -> float:
    laps = []
    for _ in range(_LAPS):
        started = time.perf_counter()
        product(rows)
        laps.append(time.perf_counter() - started)
    return min(laps)
