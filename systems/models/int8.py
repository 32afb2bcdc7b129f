"""Linear layers that multiply 8-bit integers."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import nn

#: Ordinary text, from which each layer learns where its inputs lie.
_SAMPLE = (
    "The council said on Tuesday that the old bridge, which was badly damaged by floods in 2019, "
    "would not reopen until engineers had examined it. Los vecinos pidieron una solución rápida, "
    "porque muchos niños cruzan el río cada mañana. Segundo o prefeito, as obras devem começar "
    "ainda neste mês."
)
_LARGEST = 127


class Int8Linear(nn.Module):
    """Each row of inputs and each output's weights has its own scale.

    A few channels of a transformer's states lie far from zero, and would use up the whole range.
    So channels are centred, and the wide ones hand part of their width to the weights, after
    SmoothQuant (Xiao et al. 2023). A row's result does not depend on the rest of its batch.
    """

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, sample: torch.Tensor
    ) -> None:
        super().__init__()
        centre = sample.median(0).values
        spread = _scaled(sample - centre)[0].square().mean(0).sqrt()
        width = (spread / spread.mean().clamp(min=1e-9)).clamp(min=1).sqrt()
        self._gain, self._shift = 1 / width, -centre / width
        self.bias = nn.functional.linear(centre, weight, bias)
        scaled, steps = _scaled(weight * width)
        self.weight, self._steps = scaled.round_().to(torch.int8).T.contiguous(), steps[:, 0]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        scaled, steps = _scaled(torch.addcmul(self._shift, inputs.flatten(0, -2), self._gain))
        sums = torch._int_mm(scaled.round_().to(torch.int8), self.weight)
        outputs = sums.view(torch.float32).copy_(sums).mul_(steps)
        torch.addcmul(self.bias, outputs, self._steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


def _scaled(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Rows stretched, in place, over the range of int8, and what a step of one stands for."""
    reach = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
    steps = reach.clamp_(min=1e-12) / _LARGEST
    return rows.mul_(1 / steps), steps


def sample_inputs(network: Any, tokenizer: Any, layers: list[str]) -> dict[str, torch.Tensor]:
    """The rows that each of the named layers gets for the sample text, if it gets any."""
    seen = {}

    def keep(name: str, _layer: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        if inputs[0].numel():
            seen[name] = inputs[0].flatten(0, -2)

    with ExitStack() as hooks:
        for name in layers:
            layer = network.get_submodule(name)
            hooks.enter_context(layer.register_forward_pre_hook(partial(keep, name)))
        network(torch.tensor([tokenizer.encode(_SAMPLE, truncation=True)]))
    return seen
