"""Scoring every common word of a language from a masked model's guess at one token."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import torch

#: Words that are rarer than this share of running text are never proposed.
_RAREST = 5e-7


class Vocabulary:
    """Most Spanish and Portuguese words have several pieces, and one pass predicts only the first.

    So the words that start with a piece share its probability, in proportion to their frequency.
    """

    def __init__(self, tokenizer: Any, frequencies: Mapping[str, float]) -> None:
        self._tokenizer, self._frequencies = tokenizer, frequencies
        self._words = [w for w, share in frequencies.items() if share >= _RAREST and w.isalpha()]
        firsts = [pieces[0] for pieces in self.pieces(self._words)]
        self._totals: defaultdict[int, float] = defaultdict(float)
        for word, first in zip(self._words, firsts, strict=True):
            self._totals[first] += frequencies[word]
        self._firsts = torch.tensor(firsts)
        self._shares = torch.tensor(list(map(self.log_share, self._words, firsts)))

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's tokens inside a sentence."""
        spaced = [f" {word}" for word in words]
        encodings = self._tokenizer.backend_tokenizer.encode_batch_fast(
            spaced, add_special_tokens=False
        )
        return [encoding.ids or [self._tokenizer.unk_token_id] for encoding in encodings]

    def log_share(self, word: str, first_piece: int) -> float:
        """The logarithm of the part of its first piece's probability that falls to a word."""
        own = max(self._frequencies.get(word, 0.0), _RAREST / 10)
        return math.log(own / max(self._totals.get(first_piece, 0.0), own))

    def likeliest(self, log_probabilities: torch.Tensor, count: int) -> list[str]:
        """The best words, given each token's log-probability."""
        scores = log_probabilities[self._firsts] + self._shares
        return [self._words[index] for index in scores.topk(count).indices.tolist()]
