"""The reference back end: minicons, as in PolyU-CBS's paper."""

from collections.abc import Callable, Iterator, Sequence

import torch
from minicons import cwe, scorer

from lexboard.systems.execution import Execution
from lexboard.systems.instances import Instance
from lexboard.systems.models.choice import Model
from lexboard.systems.models.interface import CausalModel, MaskedModel
from lexboard.systems.models.loading import hub_options
from lexboard.systems.models.tokens import Result, Tokens, in_batches, padded

#: minicons keeps the logits of every position. This many take 400 MB.
_MAX_LOGITS = 100_000_000
_MAX_BATCH_TOKENS = 1280


def _batch_tokens(vocabulary: int) -> int:
    return min(_MAX_LOGITS // vocabulary, _MAX_BATCH_TOKENS)


class MiniconsCausal(CausalModel):
    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self._scorer = scorer.IncrementalLMScorer(self.network, self.device, self.tokenizer)

    def log_probability(self, sentences: Sequence[str]) -> list[float]:
        def forward(batch: list[int]) -> list[float]:
            texts = [sentences[index] for index in batch]
            return list(self._scorer.sequence_score(texts, reduction=lambda x: x.sum().item()))

        sequences = [Tokens(tuple(self.tokenizer.encode(text))) for text in sentences]
        return in_batches(sequences, _batch_tokens(len(self.tokenizer)), forward)


class MiniconsMasked(MaskedModel):
    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        # minicons calls this method, which transformers 5 removed.
        self.tokenizer.batch_encode_plus = self.tokenizer.__call__
        self._scorer = scorer.MaskedLMScorer(self.network, self.device, self.tokenizer)
        self._cwe = cwe.CWE(model.name, self.device, dtype=torch.float32, **hub_options(model))
        self._cwe.tokenizer = self.tokenizer
        self._budget = _batch_tokens(len(self.tokenizer))

    def predict(
        self, sequences: Sequence[Tokens], reader: Callable[[int, torch.Tensor], Result]
    ) -> list[Result]:
        def forward(batch: list[int]) -> Iterator[Result]:
            inputs = padded([sequences[index] for index in batch], self.pad, self.device)
            for index, logits in zip(batch, self.network(**inputs).logits, strict=True):
                yield reader(index, logits[list(sequences[index].read)])

        return in_batches(sequences, self._budget, forward)

    def pseudo_log_likelihood(
        self, instances: Sequence[Instance], window: int | None
    ) -> list[float]:
        totals = []
        for instance, tokens in zip(instances, self.encode(instances), strict=True):
            reach = len(tokens.ids) if window is None else window
            (copies,) = self._scorer.get_masked_tensors(
                self._scorer.encode(instance.sentence, manual_special=False),
                targets_start=[tokens.read[0] - reach],
                targets_end=[tokens.read[-1] + 1 + reach],
            )
            rows = max(self._budget // len(tokens.ids), 1)
            parts = zip(*(tensor.split(rows) for tensor in copies), strict=True)
            totals.append(sum(sum(self._scorer.compute_stats([part])[0]) for part in parts))
        return totals

    @torch.no_grad()
    def _pooled_states(self, instances: Sequence[Instance], layer: int) -> torch.Tensor:
        def forward(batch: list[int]) -> Iterator[torch.Tensor]:
            # Pooled by offsets, since `extract_representation` takes a word's last occurrence.
            _, states = self._cwe.encode_text([instances[i].sentence for i in batch], layer)
            for index, state in zip(batch, states, strict=True):
                yield state[list(sequences[index].read)].mean(0)

        sequences = self.encode(instances)
        return torch.stack(in_batches(sequences, _MAX_BATCH_TOKENS, forward))
