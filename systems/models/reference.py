"""The reference back end: minicons, as in PolyU-CBS's paper."""

from collections.abc import Callable, Iterator, Sequence

import torch
from minicons import cwe, scorer
from transformers import BatchEncoding

from lexboard.systems.engine.execution import Execution
from lexboard.systems.instances import Instance
from lexboard.systems.models.base import LanguageModel
from lexboard.systems.models.batching import Batcher, Result
from lexboard.systems.models.choice import Model
from lexboard.systems.models.interface import CausalModel, MaskedModel
from lexboard.systems.models.loading import hub_options
from lexboard.systems.models.tokens import Tokens, padded

#: minicons keeps the logits of every position. This many take 400 MB.
_MAX_CPU_LOGITS = 100_000_000
_MAX_CPU_TOKENS = 1280


def _batcher(model: LanguageModel, logits_per_token: int) -> Batcher:
    """The size of batch at which minicons is quickest."""
    if model.device == "cpu":
        return Batcher(min(_MAX_CPU_LOGITS // logits_per_token, _MAX_CPU_TOKENS))
    return Batcher.suiting(model.device, model.width, 3 * logits_per_token)


class _Unchanged(LanguageModel):
    """A network with transformers' own layers."""

    def _prepare(self) -> None:
        self.network.to(self.device)


class MiniconsCausal(_Unchanged, CausalModel):
    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self._scorer = scorer.IncrementalLMScorer(self.network, self.device, self.tokenizer)
        self.batcher = _batcher(self, len(self.tokenizer))

    def _log_probability(self, sequences: list[tuple[int, ...]]) -> list[float]:
        def forward(batch: list[int]) -> list[float]:
            inputs = BatchEncoding(padded([texts[i] for i in batch], self.pad, self.device))
            rows = self._scorer.compute_stats((inputs, [0] * len(batch)), return_tensors=True)
            return [row.sum().item() for row in rows]

        texts = list(map(Tokens, sequences))
        return self.batcher.map(forward, texts)


class MiniconsMasked(_Unchanged, MaskedModel):
    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        # minicons calls this method, which transformers 5 removed.
        self.tokenizer.batch_encode_plus = self.tokenizer.__call__
        self._scorer = scorer.MaskedLMScorer(self.network, self.device, self.tokenizer)
        self._cwe = cwe.CWE(model.name, self.device, dtype=torch.float32, **hub_options(model))
        self._cwe.tokenizer = self.tokenizer
        self.batcher = _batcher(self, len(self.tokenizer))

    def predict(
        self, sequences: Sequence[Tokens], reader: Callable[[int, torch.Tensor], Result]
    ) -> list[Result]:
        def forward(batch: list[int]) -> Iterator[Result]:
            inputs = padded([sequences[index] for index in batch], self.pad, self.device)
            for index, logits in zip(batch, self.network(**inputs).logits, strict=True):
                yield reader(index, logits[list(sequences[index].read)])

        return self.batcher.map(forward, sequences)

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
            rows = max(self.batcher.budget // len(tokens.ids), 1)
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
        return torch.stack(_batcher(self, 1).map(forward, sequences))
