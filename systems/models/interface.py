"""What systems can ask of a language model. The back ends supply the forward passes."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import torch

from lexboard.systems.engine.execution import Execution
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Instance
from lexboard.systems.models.base import LanguageModel
from lexboard.systems.models.batching import Result
from lexboard.systems.models.choice import Model
from lexboard.systems.models.tokens import Tokens

_FIRST_LOOK = 256


class CausalModel(LanguageModel, ABC):
    """A model that predicts the next token."""

    head = "AutoModelForCausalLM"

    def log_probability(self, sentences: Sequence[str]) -> list[float]:
        """The summed log-probability of each sentence's tokens after the first."""
        return self._scored([self._ids(sentence) for sentence in sentences])

    def log_probability_with_target(self, instances: Sequence[Instance]) -> list[float]:
        """The same, with a start token before a sentence whose first token may be its target's."""
        sequences = []
        for instance in instances:
            is_first = not re.search(r"\S\s", instance.sentence[: instance.start])
            sequences.append(self._start * is_first + self._ids(instance.sentence))
        return self._scored(sequences)

    @cached_property
    def _start(self) -> tuple[int, ...]:
        """What the model has seen before a text, unless its tokenizer already adds that."""
        tokenizer = self.tokenizer
        if self._ids("a")[0] in tokenizer.all_special_ids:
            return ()
        marks = [tokenizer.bos_token_id, tokenizer.eos_token_id, *self._ids("\n"), self.pad]
        return (next(mark for mark in marks if mark is not None and mark < self.vocabulary),)

    def _ids(self, text: str) -> tuple[int, ...]:
        return tuple(token for token in self.tokenizer.encode(text) if token < self.vocabulary)

    def _scored(self, sequences: list[tuple[int, ...]]) -> list[float]:
        totals = iter(self._log_probability([ids for ids in sequences if len(ids) > 1]))
        return [next(totals) if len(ids) > 1 else 0.0 for ids in sequences]

    @abstractmethod
    def _log_probability(self, sequences: list[tuple[int, ...]]) -> list[float]:
        """The summed log-probability of all but the first of each sequence's tokens."""


class MaskedModel(LanguageModel, ABC):
    """A model that predicts masked tokens."""

    head = "AutoModelForMaskedLM"

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self.mask: int = self.tokenizer.mask_token_id
        self._anchor: int = self.tokenizer("a", add_special_tokens=False)["input_ids"][-1]
        self._texts: dict[int, str] = {}

    @abstractmethod
    def predict(
        self, sequences: Sequence[Tokens], reader: Callable[[int, torch.Tensor], Result]
    ) -> list[Result]:
        """What `reader` makes of each sequence's index and logits (a row per position read)."""

    @abstractmethod
    def pseudo_log_likelihood(
        self, instances: Sequence[Instance], window: int | None
    ) -> list[float]:
        """The sum over `scored_positions` of each token's log-probability when it is masked."""

    @abstractmethod
    def _pooled_states(self, instances: Sequence[Instance], layer: int) -> torch.Tensor:
        """A layer's mean output over each target's pieces."""

    def vectors(self, instances: Sequence[Instance], layer: int) -> torch.Tensor:
        """Each target's contextual vector, of length one. Layer 0 is the embeddings."""
        layers = self.network.config.num_hidden_layers
        if not -layers - 1 <= layer <= layers:
            raise InputError(f"There is no layer {layer}: {self.model} has layers 0 to {layers}.")
        states = self._pooled_states(instances, layer % (layers + 1))
        return torch.nn.functional.normalize(states, dim=-1)

    def masked_log_probability(self, sequences: Sequence[Tokens]) -> list[float]:
        """The summed log-probability of the tokens that are read, when all of them are masked.

        Sequences that are equal once masked share a forward pass.
        """
        sharing = defaultdict(list)
        for index, tokens in enumerate(sequences):
            sharing[tokens.masking(tokens.read, self.mask)].append(index)
        groups = list(sharing.values())

        def read(group: int, logits: torch.Tensor) -> torch.Tensor:
            answers = [[sequences[i].ids[at] for at in sequences[i].read] for i in groups[group]]
            pieces = torch.tensor(answers, device=logits.device).T
            return logits.log_softmax(-1).gather(1, pieces).sum(0)

        totals = torch.cat(self.predict(list(sharing), read)).tolist() if groups else []
        return [total for _, total in sorted(zip(chain(*groups), totals, strict=True))]

    def fill(
        self, gaps: Sequence[Tokens], choose: Callable[[int, Iterable[tuple[str, float]]], Result]
    ) -> list[Result]:
        """What `choose` takes, given a gap's index and the words for it, likeliest first.

        Words are in lower case, each once, with their log-probabilities.
        """
        return self.predict(gaps, lambda i, rows: choose(i, self._ranked_words(gaps[i], rows[0])))

    def scored_positions(self, tokens: Tokens, window: int | None) -> list[int]:
        """The positions of the sentence's own tokens, or of those within a window of the target."""
        reach = len(tokens.ids) if window is None else window
        special = (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, self.pad)
        return [
            position
            for position, token in enumerate(tokens.ids)
            if token not in special
            and tokens.read[0] - reach <= position <= tokens.read[-1] + reach
        ]

    def _ranked_words(self, gap: Tokens, logits: torch.Tensor) -> Iterator[tuple[str, float]]:
        # Where no space comes before the target, some tokenizers start it with an unmarked piece.
        is_unspaced = gap.replaced is not None and bool(self._text(gap.replaced)[:1].strip())
        scores = logits.log_softmax(-1).cpu()
        seen = set()
        # Sorting the whole vocabulary costs more than the forward pass, and is rarely needed.
        for count in (min(_FIRST_LOOK, len(scores)), len(scores)):
            best = scores.topk(count)
            for token, score in zip(best.indices.tolist(), best.values.tolist(), strict=True):
                text = self._text(token)
                word = text.strip().lower()
                if (is_unspaced or text[:1] == " ") and text.strip().isalpha() and word not in seen:
                    seen.add(word)
                    yield word, score

    def _text(self, token: int) -> str:
        """What a token adds to a text. Whatever its marks, one that starts a word adds a space."""
        if token not in self._texts:
            text = self.tokenizer.backend_tokenizer.decode([self._anchor, token])
            self._texts[token] = text.lstrip()[1:]
        return self._texts[token]
