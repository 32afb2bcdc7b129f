"""Counting a model's matrix products, and measuring how fast a device can do them."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from lexboard.systems import Execution
from lexboard.systems.models.base import LanguageModel
from lexboard.systems.models.int8 import Int8Linear
from lexboard.systems.models.kernels import FastLinear
from lexboard.systems.models.products import integer_product

#: Rows, inputs and outputs: those of a base-size model's layers, and a large square.
_SHAPES = ((640, 768, 768), (640, 768, 3072), (640, 3072, 768), (2048, 2048, 2048))
_TRIES = 8


class ProductMeter:
    """Adds up the multiplications and additions of a model's linear layers, without padding."""

    def __init__(self, *models: LanguageModel) -> None:
        self.operations = 0
        self._mask: torch.Tensor | None = None
        for model in models:
            model.network.base_model.register_forward_pre_hook(self._note_mask, with_kwargs=True)
            for layer in model.network.modules():
                if isinstance(layer, FastLinear | Int8Linear):
                    layer.register_forward_hook(self._count)

    def _note_mask(self, _body: Any, _inputs: Any, named: dict[str, Any]) -> None:
        self._mask = named.get("attention_mask")

    def _count(self, layer: Any, inputs: tuple[torch.Tensor, ...], output: Any) -> None:
        rows, mask = inputs[0].shape[:-1], self._mask
        count = int(mask.sum()) if mask is not None and mask.shape == rows else rows.numel()
        self.operations += 2 * count * inputs[0].shape[-1] * output.shape[-1]


def product_limit(execution: Execution) -> float:
    """The most operations per second that any bare product reaches, in the run's precision."""
    dtype, rates = getattr(torch, execution.dtype), []
    for rows, inputs, outputs in _SHAPES:
        left, right = (
            (8 * torch.randn(shape, device=execution.torch_device)).to(dtype)
            for shape in ((rows, inputs), (inputs, outputs))
        )
        products: list[Callable[[], object]] = (
            [partial(integer_product(right.T.contiguous(), torch.ones(outputs)), left)]
            if dtype == torch.int8
            else [partial(torch.mm, left, right), partial(FastLinear(right.T, None), left)]
        )
        quickest = min(timed(each, execution)[0] for each in products for _ in range(_TRIES))
        rates.append(2 * rows * inputs * outputs / quickest)
    return max(rates)


def timed(work: Callable[[], Any], execution: Execution) -> tuple[float, Any]:
    """The seconds that some work takes, until the device is done, and its result."""
    execution.wait()
    started = time.perf_counter()
    result = work()
    execution.wait()
    return time.perf_counter() - started, result
