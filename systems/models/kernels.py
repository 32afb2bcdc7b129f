"""Faster layers, swapped into any transformers model."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from lexboard.systems.models.batching import CPU_TOKENS
from lexboard.systems.models.int8 import Int8Linear
from lexboard.systems.models.loading import release, vocabulary_size
from lexboard.systems.models.products import float_product, packed

#: Packing copies the weights, and speeds up only products with many rows.
_ROWS_WORTH_PACKING = 256
#: Ordinary text, from which each int8 layer learns where its inputs lie.
_SAMPLE = (
    "The council said on Tuesday that the old bridge, which was badly damaged by floods in 2019, "
    "would not reopen until engineers had examined it. Los vecinos pidieron una solución rápida, "
    "porque muchos niños cruzan el río cada mañana. Segundo o prefeito, as obras devem começar "
    "ainda neste mês."
)


class FastLinear(nn.Module):
    """A linear layer in float32 or bfloat16. Its inputs and outputs stay float32."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.contiguous(), None if bias is None else bias.to(weight)
        self._is_packed = False

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if inputs.shape[:-1].numel() >= _ROWS_WORTH_PACKING and not self._is_packed:
            stored, self.weight = self.weight, packed(self.weight, CPU_TOKENS)
            self._is_packed = True
            release(stored)
        return float_product(inputs.to(self.weight.dtype), self.weight, self.bias).to(inputs.dtype)


class TanhGelu(nn.Module):
    """GPT-2's activation without tanh, which is slow on a CPU: (1 + tanh u) / 2 is sigmoid 2u."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        slope = 2 * math.sqrt(2 / math.pi)
        factor = torch.addcmul(inputs.new_tensor(slope), inputs, inputs, value=0.044715 * slope)
        return factor.mul_(inputs).sigmoid_().mul_(inputs)


class _StandIn(nn.Module):
    """Holds a linear layer's place, and notes how the network uses it."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        # In a tuple, the layer's weights are not among the network's, and so are not cast.
        self.held = (layer,)
        self.matrix = layer.weight.detach().T if type(layer) is Conv1D else layer.weight.detach()
        self.is_called = self.is_read = False
        self.on_call: Callable[[torch.Tensor], torch.Tensor] | None = None

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.held[0], name)
        self.is_read = True
        return value.float() if isinstance(value, torch.Tensor) else value

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if self.on_call:
            return self.on_call(inputs)
        self.is_called = True
        return inputs.new_zeros(*inputs.shape[:-1], len(self.matrix))


def accelerate(network: Any, tokenizer: Any, dtype: str, device: str) -> None:
    """Swap a network's layers for faster equals, and move it to its device.

    The network comes as it is stored, and is converted a layer at a time, so that it is never
    whole in float32. States are float32 in every precision.
    """
    # Freeing a block this large raises glibc's thresholds (see mallopt(3)), so that it reuses the
    # memory of each batch instead of mapping it again.
    torch.empty(31 * 2**20, dtype=torch.uint8)
    body = {id(layer) for layer in network.base_model.modules()}
    sample = _sample(tokenizer, network)
    layers = _set_aside_linear_layers(network, sample)
    if dtype == "int8":
        _quantise(network, layers, sample)
    else:
        while layers:
            name, layer = layers.popitem()
            # The head is never bfloat16, which has three digits: GPT-2's logits lie near -100.
            kind = getattr(torch, dtype) if id(layer.held[0]) in body else torch.float32
            fast = FastLinear(layer.matrix.to(device, kind), layer.held[0].bias)
            network.set_submodule(name, fast)
            if fast.weight.data_ptr() != layer.matrix.data_ptr():
                release(layer.matrix)
    for name, layer in list(network.named_modules()):
        if type(layer) is NewGELUActivation:
            gelu = TanhGelu() if device == "cpu" else nn.GELU(approximate="tanh")
            network.set_submodule(name, gelu)
    network.to(device)


def _sample(tokenizer: Any, network: Any) -> torch.Tensor:
    longest = getattr(network.config.get_text_config(), "max_position_embeddings", 512) // 2
    ids = tokenizer.encode(_SAMPLE, truncation=True, max_length=longest)
    return torch.tensor([[token for token in ids if token < vocabulary_size(network)]])


def _set_aside_linear_layers(network: Any, sample: torch.Tensor) -> dict[str, _StandIn]:
    """Stand-ins for the layers that the network only calls. It keeps those that it looks into."""
    layers = {
        name: _StandIn(layer)
        for name, layer in network.named_modules()
        if type(layer) in (nn.Linear, Conv1D)
    }
    for name, layer in layers.items():
        network.set_submodule(name, layer)
    _widen(network)
    network(sample)
    for name, layer in list(layers.items()):
        if layer.is_read or not layer.is_called:
            network.set_submodule(name, layers.pop(name).held[0].float())
    return layers


def _widen(network: Any) -> None:
    """Make a network float32, but for its embeddings, which are widened as they are looked up."""
    table = network.get_input_embeddings()
    if not isinstance(table, nn.Embedding) or table.weight.dtype == torch.float32:
        network.float()
        return
    weight = table.weight.detach()
    del table.weight
    network.float()
    # As a parameter, it would be taken for the network's type.
    table.register_buffer("weight", weight)
    table.register_forward_hook(lambda _table, _ids, vectors: vectors.float())


def _quantise(network: Any, layers: dict[str, _StandIn], sample: torch.Tensor) -> None:
    """Run the sample through the network, and convert each layer when the sample reaches it."""

    def convert(name: str, inputs: torch.Tensor) -> torch.Tensor:
        old = layers.pop(name)
        new = Int8Linear(old.matrix, old.held[0].bias, inputs.flatten(0, -2))
        network.set_submodule(name, new)
        release(old.matrix)
        return new.forward(inputs)

    for name in layers:
        layers[name].on_call = partial(convert, name)
    network(sample)
