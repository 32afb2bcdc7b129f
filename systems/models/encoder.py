"""Sentence encoders that are trained for mean pooling, as sentence-transformers' are."""

from collections.abc import Sequence

import torch

from lexboard.systems.execution import Execution
from lexboard.systems.models.choice import Model
from lexboard.systems.models.interface import LanguageModel
from lexboard.systems.models.kernels import accelerate, batch_tokens
from lexboard.systems.models.tokens import Tokens, in_batches, padded


class SentenceEncoder(LanguageModel):
    head = "AutoModel"

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        accelerate(self.network, execution.precision)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> list[torch.Tensor]:
        """Each text's vector, of length one."""

        def forward(batch: list[int]) -> torch.Tensor:
            inputs = padded([sequences[index] for index in batch], self.pad, self.device)
            states = self.network(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            return torch.nn.functional.normalize(states.sum(1), dim=-1).cpu()

        encoded = self.tokenizer(list(texts), truncation=True, max_length=self.room)["input_ids"]
        sequences = [Tokens(tuple(ids)) for ids in encoded]
        return in_batches(sequences, batch_tokens(self.device), forward)
