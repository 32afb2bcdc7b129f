"""What systems can ask of a language model. The back ends supply the forward passes."""

import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import ClassVar

import torch

from lexboard.systems.engine.execution import Execution
from lexboard.systems.errors import InputError, LexboardError
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.models.batching import Batcher, Result
from lexboard.systems.models.choice import Model
from lexboard.systems.models.kernels import accelerate
from lexboard.systems.models.loading import load_pretrained
from lexboard.systems.models.tokens import Tokens

#: Tokens kept free for special tokens, and for a candidate that is longer than its target.
_HEADROOM = 48
_MAX_TOKENS = 1024
#: What is kept of a sentence that a model cannot take whole. PLL costs its square.
_WINDOW_TOKENS = 96
_FIRST_LOOK = 256


class LanguageModel:
    """A network and its tokenizer."""

    head: ClassVar[str]
    is_large: ClassVar[bool] = False

    def __init__(self, model: Model, execution: Execution) -> None:
        self.model = model
        self.device = execution.torch_device
        self.dtype = execution.large_dtype if self.is_large else execution.dtype
        self.tokenizer, self.network = load_pretrained(model, self.head, self.dtype)
        self._prepare()
        #: BERT, BETO and RoBERTa have about 50,000 tokens at most; mBERT and XLM-R over 100,000.
        self.is_multilingual = len(self.tokenizer) > 100_000
        self.pad: int = self.tokenizer.pad_token_id or 0
        self._has_segments = getattr(self.network.config, "type_vocab_size", 0) > 1
        config = self.network.config.get_text_config()
        self.positions: int = getattr(config, "max_position_embeddings", sys.maxsize)
        self._limit = limit = min(self.positions, self.tokenizer.model_max_length, _MAX_TOKENS)
        self.room: int = max(limit - _HEADROOM, limit // 2)
        self.width: int = config.hidden_size
        self.batcher = Batcher.suiting(self.device, self.width)

    def _prepare(self) -> None:
        """Bring the network into its precision and onto its device."""
        accelerate(self.network, self.tokenizer, self.dtype, self.device)

    def encode(self, instances: Sequence[Instance], after: Sequence[str] = ()) -> list[Tokens]:
        """Each sentence's tokens, read at the target's pieces; with `after`, as a pair's second."""
        if not instances:
            return []
        texts = [list(after)] * bool(after) + [[instance.sentence for instance in instances]]
        encoded = []
        for instance, encoding in zip(instances, self.tokenizer(*texts).encodings, strict=True):
            own = [at for at, text in enumerate(encoding.sequence_ids) if text == len(texts) - 1]
            spans = encoding.offsets
            pieces = [
                at for at in own if spans[at][0] < instance.end and spans[at][1] > instance.start
            ]
            ids = list(encoding.ids)
            if not pieces:
                # A tokenizer drops some characters. Such a target is an unknown word in its place.
                end = own[-1] + 1 if own else max(len(ids) - 1, 0)
                pieces = [next((at for at in own if spans[at][0] >= instance.end), end)]
                ids.insert(pieces[0], self.tokenizer.unk_token_id or self.pad)
            if len(ids) > self._limit:
                raise LexboardError(
                    f"The target '{instance.target}' has too many tokens for {self.model}."
                )
            second = encoding.type_ids.index(1) if after and self._has_segments else None
            encoded.append(Tokens(tuple(ids), tuple(range(pieces[0], pieces[-1] + 1)), second))
        return encoded

    def crop(self, instance: Instance, room: int) -> Instance:
        """An instance whose sentence is cut round the target, if it has over `room` tokens."""
        encoding = self.tokenizer(
            instance.sentence, add_special_tokens=False, return_offsets_mapping=True
        )
        spans = encoding["offset_mapping"]
        if len(spans) <= room:
            return instance
        room = min(room, _WINDOW_TOKENS)
        centre = sum(end <= instance.start for _, end in spans)
        first = min(max(centre - room // 2, 0), len(spans) - room)
        start, end = spans[first][0], spans[first + room - 1][1]
        return instance.cut(min(start, instance.start), max(end, instance.end))

    def fit(self, pool: Pool) -> Pool:
        """A pool whose sentence fits the model, with the same context for each of its words."""
        return replace(pool, instance=self.crop(pool.instance, self.room))


class CausalModel(LanguageModel, ABC):
    """A model that predicts the next token."""

    head = "AutoModelForCausalLM"

    @abstractmethod
    def log_probability(self, sentences: Sequence[str]) -> list[float]:
        """The summed log-probability of each sentence's tokens after the first."""


class MaskedModel(LanguageModel, ABC):
    """A model that predicts masked tokens."""

    head = "AutoModelForMaskedLM"

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        self.mask: int = self.tokenizer.mask_token_id
        self._anchor: int = self.tokenizer("a", add_special_tokens=False)["input_ids"][-1]
        self._words: dict[int, str] = {}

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
        return self.predict(gaps, lambda index, logits: choose(index, self.ranked_words(logits[0])))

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

    def ranked_words(self, logits: torch.Tensor) -> Iterator[tuple[str, float]]:
        """The words of the vocabulary as `fill` gives them."""
        scores = logits.log_softmax(-1).cpu()
        seen = {""}
        # Sorting the whole vocabulary costs more than the forward pass, and is rarely needed.
        for count in (min(_FIRST_LOOK, len(scores)), len(scores)):
            best = scores.topk(count)
            for token, score in zip(best.indices.tolist(), best.values.tolist(), strict=True):
                if (word := self._word(token)) not in seen:
                    seen.add(word)
                    yield word, score

    def _word(self, token: int) -> str:
        """The word that a token starts, or nothing for punctuation and a word's later pieces."""
        if token not in self._words:
            # Whatever its tokenizer's marks, a token that starts a word decodes after a space.
            text = self.tokenizer.backend_tokenizer.decode([self._anchor, token])
            _, _, word = text.strip().partition(" ")
            self._words[token] = word.lower() if word.isalpha() else ""
        return self._words[token]
