"""Sentence encoders that are trained for mean pooling, as sentence-transformers' are."""

from collections.abc import Iterator, Sequence

import torch

from lexboard.systems.engine.execution import Execution
from lexboard.systems.instances import Instance
from lexboard.systems.models.base import LanguageModel
from lexboard.systems.models.choice import Model
from lexboard.systems.models.tokens import Tokens, padded

_REMEMBERED_WORDS = 20_000


class SentenceEncoder(LanguageModel):
    head = "AutoModel"

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self._known: dict[str, torch.Tensor] = {}

    def embed(self, texts: Sequence[str]) -> list[torch.Tensor]:
        """Each text's vector, of length one. Single words recur, so theirs are remembered."""
        if len(self._known) > _REMEMBERED_WORDS:
            self._known.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        sequences = [
            Tokens(tuple(self.tokenizer.encode(text, truncation=True, max_length=self.room)))
            for text in new
        ]
        fresh = {text: both[0] for text, both in zip(new, self._pooled(sequences), strict=True)}
        self._known |= {text: vector for text, vector in fresh.items() if " " not in text}
        return [fresh[text] if text in fresh else self._known[text] for text in texts]

    def embed_in_context(self, instances: Sequence[Instance]) -> list[torch.Tensor]:
        """Per instance, the vectors of its sentence and of its target there, as two rows."""
        return self._pooled(self.encode(instances))

    @torch.inference_mode()
    def _pooled(self, sequences: Sequence[Tokens]) -> list[torch.Tensor]:
        def forward(batch: list[int]) -> Iterator[torch.Tensor]:
            chosen = [sequences[index] for index in batch]
            states = self.network(**padded(chosen, self.pad, self.device)).last_hidden_state.cpu()
            for tokens, rows in zip(chosen, states, strict=True):
                sums = [rows[: len(tokens.ids)].sum(0), rows[list(tokens.read)].sum(0)]
                yield torch.nn.functional.normalize(torch.stack(sums), dim=-1)

        vectors = self.batcher.map(forward, sequences)
        self.rest()
        return vectors
