"""Scoring every common word of a language from a masked model's guesses at its first pieces."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch

from lexboard.systems.languages.record import COMMON
from lexboard.systems.languages.scripts import is_letters

_FIRST_LOOK = 256


class Vocabulary:
    """In a multilingual model most words have several pieces, and a mask predicts only one.

    So the words that start with a piece share its probability, in proportion to their frequency.
    """

    def __init__(self, tokenizer: Any, frequencies: Mapping[str, float], before: str = " ") -> None:
        """`before` is the text that the words follow, on which their first pieces depend."""
        self._tokenizer, self._frequencies, self._before = tokenizer, frequencies, before
        self._words = [w for w, share in frequencies.items() if share >= COMMON and is_letters(w)]
        pieces = self.pieces(self._words)
        firsts, pairs = [each[0] for each in pieces], [tuple(each[:2]) for each in pieces]
        self._totals: defaultdict[int | tuple[int, ...], float] = defaultdict(float)
        for word, first, pair in zip(self._words, firsts, pairs, strict=True):
            self._totals[first] += frequencies[word]
            self._totals[pair] += frequencies[word]
        self._firsts, self._seconds = torch.tensor(firsts), torch.tensor([p[-1] for p in pairs])
        self._is_split = torch.tensor([len(pair) > 1 for pair in pairs])
        self._shares = torch.tensor(list(map(self.log_share, self._words, firsts)))
        self._pair_shares = torch.tensor(list(map(self.log_share, self._words, pairs)))

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's tokens inside a sentence."""
        texts = [self._before.strip(), *(self._before + word for word in words)]
        before, *encodings = self._tokenizer.backend_tokenizer.encode_batch_fast(
            texts, add_special_tokens=False
        )
        return [each.ids[len(before.ids) :] or [self._tokenizer.unk_token_id] for each in encodings]

    def log_share(self, word: str, start: int | tuple[int, ...]) -> float:
        """The logarithm of the part of its first pieces' probability that falls to a word."""
        own = max(self._frequencies.get(word, 0.0), COMMON / 10)
        return math.log(own / max(self._totals.get(start, 0.0), own))

    def likeliest(self, log_probabilities: torch.Tensor, count: int) -> list[str]:
        """The best words, given each token's log-probability at one mask."""
        scores = log_probabilities[self._firsts] + self._shares
        return [self._words[index] for index in scores.topk(count).indices.tolist()]

    def ranked(self, one: torch.Tensor, two: torch.Tensor | None) -> Iterator[tuple[str, float]]:
        """Every word with its score, given the log-probabilities at one mask, and perhaps at two.

        One mask favours words of one piece, so two score the others by their first two pieces.
        """
        scores = one[0, self._firsts] + self._shares
        if two is not None:
            split = two[0, self._firsts] + two[1, self._seconds] + self._pair_shares
            scores = split.where(self._is_split, scores)
        scores, order = scores.sort(descending=True, stable=True)
        for values, indices in zip(
            scores.split(_FIRST_LOOK), order.split(_FIRST_LOOK), strict=True
        ):
            yield from zip((self._words[i] for i in indices.tolist()), values.tolist(), strict=True)
