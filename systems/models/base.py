"""A loaded network with its tokenizer, which every kind of model builds on."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from lexboard.systems.engine.execution import Execution
from lexboard.systems.errors import LexboardError
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.models.batching import Batcher, is_out_of_memory
from lexboard.systems.models.choice import Model
from lexboard.systems.models.kernels import accelerate
from lexboard.systems.models.loading import load_pretrained, release, trim_heap, vocabulary_size
from lexboard.systems.models.tokens import Tokens

#: Tokens kept free for special tokens, and for a candidate that is longer than its target.
_HEADROOM = 48
_MAX_TOKENS = 1024
#: What is kept of a sentence that a model cannot take whole. PLL costs its square.
_WINDOW_TOKENS = 96


class LanguageModel:
    """A network and its tokenizer."""

    head: ClassVar[str]
    is_large: ClassVar[bool] = False

    def __init__(self, model: Model, execution: Execution) -> None:
        self.model = model
        self.device = execution.torch_device
        self.dtype = execution.large_dtype if self.is_large else execution.dtype
        self.tokenizer, self.network = load_pretrained(model, self.head, self.dtype)
        try:
            self._prepare()
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            raise LexboardError(
                f"The model {model} does not fit in the device's memory. Use --device cpu."
            ) from error
        self.vocabulary = vocabulary_size(self.network)
        #: BERT, BETO and RoBERTa have about 50,000 tokens at most; mBERT and XLM-R over 100,000.
        self.is_multilingual = len(self.tokenizer) > 100_000
        pad = self.tokenizer.pad_token_id or 0
        self.pad: int = pad if pad < self.vocabulary else 0
        self._unknown: int = self.tokenizer.unk_token_id or self.pad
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

    def rest(self) -> None:
        """Leave other models the memory of its last batch, and of its table of embeddings."""
        for table in self.network.get_input_embeddings().state_dict().values():
            release(table)
        trim_heap()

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
            ids = [token if token < self.vocabulary else self._unknown for token in encoding.ids]
            if not pieces:
                # A tokenizer drops some characters. Such a target is an unknown word in its place.
                end = own[-1] + 1 if own else max(len(ids) - 1, 0)
                pieces = [next((at for at in own if spans[at][0] >= instance.end), end)]
                ids.insert(pieces[0], self._unknown)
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
