"""Causal models with billions of weights."""

from lexboard.systems.models.base import LanguageModel


class LargeModel(LanguageModel):
    """A causal model that is in 8 bits on a CPU and bfloat16 on a GPU, unless told otherwise."""

    head = "AutoModelForCausalLM"
    is_large = True
