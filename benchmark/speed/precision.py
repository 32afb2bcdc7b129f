"""How far int8 moves a model's predictions, on development data.

Run `python -m lexboard.benchmark.speed.precision --help` for its options.
"""

import argparse
from collections.abc import Sequence

import torch

from lexboard.benchmark.datasets import load_gold
from lexboard.systems import Execution, Instance, Model, Runtime
from lexboard.systems.models.large import LargeModel

_CONTEXT_WORDS = 12


@torch.inference_mode()
def predictions(
    model: Model, is_causal: bool, precision: str, instances: Sequence[Instance]
) -> torch.Tensor:
    """Log-probabilities: a row for each masked target or, if causal, for each next token."""
    execution = Execution(device="cpu", precision=precision)
    if is_causal:
        causal = LargeModel(model, execution)
        texts = (torch.tensor([tokens.ids]) for tokens in causal.encode(instances))
        rows = [causal.network(ids).logits[0] for ids in texts]
    else:
        masked = Runtime(execution).masked(model)
        gaps = [tokens.with_gap([masked.mask]) for tokens in masked.encode(instances)]
        rows = masked.predict(gaps, lambda _, logits: logits)
    return torch.cat(rows).log_softmax(-1)


def describe(found: torch.Tensor, exact: torch.Tensor) -> str:
    """The mean Kullback-Leibler divergence, and how well the likeliest tokens agree."""
    divergence = (exact.exp() * (exact - found)).sum(-1).mean()
    is_same = found.topk(10).indices[:, :, None] == exact.topk(10).indices[:, None]
    return (
        f"{len(exact)} predictions: divergence {divergence:.4f}, "
        f"same first token {is_same[:, 0, 0].float().mean():.0%}, "
        f"first ten shared {is_same.any(-1).float().mean():.0%}"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compare a model in int8 with itself.")
    parser.add_argument("model", type=Model.named)
    parser.add_argument("--causal", action="store_true", help="the model is not a masked one")
    parser.add_argument("--datasets", nargs="+", default=["easier", "simplex-pb"])
    parser.add_argument("--instances", type=int, default=40, help="from each dataset")
    parser.add_argument("--reference", choices=["float32", "bfloat16"], default="float32")
    options = parser.parse_args(arguments)

    golds = (load_gold(name, split="dev").sample(options.instances) for name in options.datasets)
    instances = [each.around(_CONTEXT_WORDS) for gold in golds for each in gold.instances()]
    found, exact = (
        predictions(options.model, options.causal, precision, instances)
        for precision in ("int8", options.reference)
    )
    print(describe(found, exact))


if __name__ == "__main__":
    main()
