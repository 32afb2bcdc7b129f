"""Matrix products, each on the quickest kernel that this machine and this torch have.

torch's own float32 product goes through MKL, which is half as fast as oneDNN on some processors
and faster on others. oneDNN's operators are private, and are slow where they have no code for the
processor. So each is raced once against plain torch, and is used only if it wins.
"""

from collections.abc import Callable
from functools import cache, partial
from timeit import timeit

import torch
from torch import nn

Product = Callable[[torch.Tensor], torch.Tensor]

#: The unsigned byte that stands for an input of zero.
_ZERO = 128
#: The inputs and outputs of the layer that is timed.
_WIDTH = 768
#: Floats are raced on a full batch. Integers get few rows, as a losing kernel is very slow.
_FLOAT_ROWS, _INTEGER_ROWS = 512, 64
_LAPS = 6
#: The share of the plain kernel's time to get under. In a near tie, runs would choose by chance.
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
    if weight.is_cpu and _is_onednn_quicker(weight.dtype):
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

    rows, weight = _race_matrices(_FLOAT_ROWS, dtype)
    return _beats(partial(nn.functional.linear, weight=weight), onednn, rows)


def integer_product(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    """What multiplies int8 rows by int8 weights, and each output by its step."""
    return _integer_kernel()(weight, steps)


def _integers_on_onednn(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    ready, zeros = torch.ops.onednn.qlinear_prepack(weight, None), torch.zeros(1, dtype=torch.long)

    def product(rows: torch.Tensor) -> torch.Tensor:
        # With signed inputs, this operator is a thousand times slower.
        unsigned = rows.view(torch.uint8) ^ _ZERO
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, _ZERO, ready, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs

    return product


def _integers_on_torch(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    columns = weight.T.contiguous()
    return lambda rows: torch._int_mm(rows, columns) * steps


def _integers_as_floats(weight: torch.Tensor, steps: torch.Tensor) -> Product:
    """For any processor. It saves memory but no time, as it widens the weights slice by slice."""

    def product(rows: torch.Tensor) -> torch.Tensor:
        wide = rows.float()
        return torch.cat([wide @ part.float().T for part in weight.split(1024)], -1).mul_(steps)

    return product


@cache
def _integer_kernel() -> Callable[[torch.Tensor, torch.Tensor], Product]:
    rows, weight = _race_matrices(_INTEGER_ROWS, torch.int8)
    steps = torch.ones(len(weight))
    plain = _integers_as_floats(weight, steps)
    for kernel in (_integers_on_onednn, _integers_on_torch):
        if _beats(plain, partial(kernel, weight, steps), rows):
            return kernel
    return _integers_as_floats


def _race_matrices(rows: int, dtype: torch.dtype) -> tuple[torch.Tensor, torch.Tensor]:
    draw = partial(torch.randint, generator=torch.Generator().manual_seed(0), dtype=dtype)
    return draw(-127, 127, (rows, _WIDTH)), draw(-64, 65, (_WIDTH, _WIDTH))


def _beats(plain: Product, prepare: Callable[[], Product], rows: torch.Tensor) -> bool:
    """Whether a kernel exists in this torch, agrees with the plain one, and is quicker."""
    try:
        rival, expected = prepare(), plain(rows).float()
        if (rival(rows) - expected).norm() > 0.01 * expected.norm():
            return False
    except (AttributeError, RuntimeError, TypeError):
        return False
    plain_laps, rival_laps = [], []
    for _ in range(_LAPS):
        plain_laps.append(timeit(partial(plain, rows), number=1))
        rival_laps.append(timeit(partial(rival, rows), number=1))
    return min(rival_laps) < _CLEAR_WIN * min(plain_laps)
