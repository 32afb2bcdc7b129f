"""Faster layers, swapped into any transformers model."""

from typing import Any

import torch
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

#: On a CPU, larger batches are slower: the allocator maps their memory afresh each time.
_CPU_BATCH_TOKENS = 640
_GPU_BATCH_TOKENS = 8192


def batch_tokens(device: str) -> int:
    """The size of batch at which a device is fastest."""
    return _CPU_BATCH_TOKENS if device == "cpu" else _GPU_BATCH_TOKENS


class FastLinear(nn.Module):
    """A linear layer in a chosen precision, on oneDNN with pre-packed weights on x86.

    torch's own float32 product goes through MKL, which packs the weights again on each call and
    is slow on AMD. Inputs and outputs stay float32, and so do the sums between layers.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.packed = weight.is_cpu and _has_onednn()
        self.weight = weight.detach().to(dtype).contiguous()
        self.bias = None if bias is None else bias.detach().to(dtype, copy=True)
        if self.packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _CPU_BATCH_TOKENS)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        cast = inputs.to(self.weight.dtype)
        if not self.packed:
            return nn.functional.linear(cast, self.weight, self.bias).to(inputs.dtype)
        product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            cast, self.weight, self.bias, "none", [], ""
        )
        return product.to(inputs.dtype)


def _has_onednn() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2"))


def accelerate(network: Any, precision: str) -> None:
    """Swap a network's layers for faster equals.

    The head stays float32: bfloat16 has three digits, and GPT-2's logits lie near -100.
    """
    # Freeing a block this large raises glibc's thresholds (see mallopt(3)), so that it reuses the
    # memory of each batch instead of mapping it again.
    torch.empty(31 * 2**20, dtype=torch.uint8)
    body = set(network.base_model.modules())
    for parent in list(network.modules()):
        dtype = getattr(torch, precision) if parent in body else torch.float32
        for name, layer in list(parent.named_children()):
            if type(layer) is nn.Linear:
                setattr(parent, name, FastLinear(layer.weight, layer.bias, dtype))
            elif type(layer) is Conv1D:
                setattr(parent, name, FastLinear(layer.weight.T, layer.bias, dtype))
            elif type(layer) is NewGELUActivation:
                setattr(parent, name, nn.GELU(approximate="tanh"))
