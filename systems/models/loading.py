"""Loading a tokenizer and weights with transformers."""

from typing import Any

import torch
import transformers

from lexboard.systems.errors import LexboardError
from lexboard.systems.models.choice import Model


def hub_options(model: Model) -> dict[str, Any]:
    """The arguments of `from_pretrained` that pin a model."""
    return {
        "revision": None if model.is_local else model.revision or None,
        "trust_remote_code": False,
    }


def load_pretrained(model: Model, head: str, device: str) -> tuple[Any, Any]:
    """A model's tokenizer, and its network in float32 as the `Auto` class named by `head`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # Text such as "[MASK]" in a sentence is text.
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            model.name, split_special_tokens=True, padding_side="right", **hub_options(model)
        )
        network, report = getattr(transformers, head).from_pretrained(
            model.name, dtype=torch.float32, output_loading_info=True, **hub_options(model)
        )
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise LexboardError(f"The model {model} does not load as {head}: {reason}") from error
    if untrained := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise LexboardError(
            f"The model {model} has no trained weights for {untrained[0]}, so as {head} it would "
            "give random scores. Choose a model that was trained with this head."
        )
    return tokenizer, network.requires_grad_(False).eval().to(device)
