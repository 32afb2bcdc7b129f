"""Faster layers, swapped into any transformers model."""

import math
from typing import Any

import torch
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from lexboard.systems.models.batching import CPU_TOKENS
from lexboard.systems.models.int8 import Int8Linear, sample_inputs

#: Packing copies the weights, and speeds up only products with many rows.
_ROWS_WORTH_PACKING = 256


class FastLinear(nn.Module):
    """A linear layer in a chosen precision, on oneDNN on x86.

    torch's own float32 product goes through MKL, which is slow on AMD and packs the weights again
    on each call. Inputs and outputs stay float32, and so do the sums between layers.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = weight.detach().to(dtype).contiguous()
        self.bias = None if bias is None else bias.detach().to(dtype)
        self._on_onednn = weight.is_cpu and _has_onednn(dtype)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        cast = inputs.to(self.weight.dtype)
        if not self._on_onednn:
            return nn.functional.linear(cast, self.weight, self.bias).to(inputs.dtype)
        if not self.weight.is_mkldnn and inputs.shape[:-1].numel() >= _ROWS_WORTH_PACKING:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, CPU_TOKENS)
        product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            cast, self.weight, self.bias, "none", [], ""
        )
        return product.to(inputs.dtype)


class TanhGelu(nn.Module):
    """GPT-2's activation without tanh, which is slow on a CPU: (1 + tanh u) / 2 is sigmoid 2u."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        slope = 2 * math.sqrt(2 / math.pi)
        factor = torch.addcmul(inputs.new_tensor(slope), inputs, inputs, value=0.044715 * slope)
        return factor.mul_(inputs).sigmoid_().mul_(inputs)


def _has_onednn(dtype: torch.dtype) -> bool:
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return False
    return dtype == torch.float32 or bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def accelerate(network: Any, tokenizer: Any, dtype: str) -> None:
    """Swap a network's layers for faster equals.

    The head is never bfloat16, which has three digits: GPT-2's logits lie near -100.
    """
    # Freeing a block this large raises glibc's thresholds (see mallopt(3)), so that it reuses the
    # memory of each batch instead of mapping it again.
    torch.empty(31 * 2**20, dtype=torch.uint8)
    linear = [name for name, layer in network.named_modules() if type(layer) in (nn.Linear, Conv1D)]
    samples = sample_inputs(network, tokenizer, linear) if dtype == "int8" else {}
    is_on_cpu = network.device.type == "cpu"
    body = {id(layer) for layer in network.base_model.modules()}
    for name in linear:
        layer = network.get_submodule(name)
        weight = layer.weight.T if type(layer) is Conv1D else layer.weight
        if name in samples:
            network.set_submodule(name, Int8Linear(weight, layer.bias, samples.pop(name)))
        else:
            kind = torch.bfloat16 if dtype == "bfloat16" and id(layer) in body else torch.float32
            network.set_submodule(name, FastLinear(weight, layer.bias, kind))
    for name, layer in list(network.named_modules()):
        if type(layer) is NewGELUActivation:
            network.set_submodule(name, TanhGelu() if is_on_cpu else nn.GELU(approximate="tanh"))
