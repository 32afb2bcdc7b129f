"""Whole words for a gap, from a masked model whose tokens are mostly pieces of words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import torch

from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Instance
from lexboard.systems.languages import Language
from lexboard.systems.languages.scripts import is_letters, letter_count, scripts
from lexboard.systems.models.interface import MaskedModel
from lexboard.systems.models.tokens import Tokens
from lexboard.systems.parts.vocabulary import Vocabulary

#: Bounds the log-probabilities in memory, which are a megabyte for each mask.
_GAPS_AT_A_TIME = 32
_MAX_PIECES = 4
#: Tokens on each side of a word while its further pieces are predicted.
_COMPLETION_CONTEXT = 6

Guess = tuple[str, float]
Pieces = tuple[int, ...]


class WholeWords:
    """The words of the language's frequency list or, without one, those that the model spells."""

    def __init__(
        self, runtime: Runtime, model: MaskedModel, language: Language, two_masks: bool
    ) -> None:
        self._runtime, self._model, self._language = runtime, model, language
        self._two_masks = two_masks

    def fill(
        self, instances: Sequence[Instance], gaps: Sequence[Tokens], count: int
    ) -> list[dict[str, float]]:
        """The likeliest words for each gap, with their scores."""
        guess = self._listed if self._language.frequencies else partial(self._spelled, count=count)
        rows = []
        for at in range(0, len(gaps), _GAPS_AT_A_TIME):
            some = slice(at, at + _GAPS_AT_A_TIME)
            for each, guesses in zip(
                instances[some], guess(instances[some], gaps[some]), strict=True
            ):
                rows.append(dict(islice(self._substitutes(each, guesses), count)))
        return rows

    def _substitutes(self, instance: Instance, guesses: Iterable[Guess]) -> Iterator[Guess]:
        """Each word once and in its case, but for fragments and forms of the target."""
        language, seen = self._language, set()
        own_lemma = language.lemma(instance.target)
        for spelling, score in filter(lambda guess: self._suits(guess[0], instance), guesses):
            word = language.cased(spelling, instance)
            is_own = language.is_same_word(word, instance.target) or (
                own_lemma and language.lemma(word) == own_lemma
            )
            if not (is_own or word.casefold() in seen or language.is_word(word) is False):
                seen.add(word.casefold())
                yield word, score

    def _suits(self, word: str, instance: Instance) -> bool:
        """Whether a word is in the script of the sentence, and is no single letter."""
        expected = scripts(instance.sentence)[:1] + scripts(instance.target)
        is_long_enough = letter_count(word) > 1 or scripts(word)[0] in ("CJK", "HANGUL")
        return is_long_enough and (not expected or {*scripts(word)} <= {*expected})

    def _predict(self, gaps: Sequence[Tokens], masks: int) -> list[torch.Tensor]:
        sequences = [gap.with_gap([self._model.mask] * masks) for gap in gaps]
        return self._model.predict(sequences, lambda _, rows: rows.float().log_softmax(-1).cpu())

    def _listed(
        self, instances: Sequence[Instance], gaps: Sequence[Tokens]
    ) -> list[Iterable[Guess]]:
        twos = self._predict(gaps, 2) if self._two_masks else [None] * len(gaps)
        predictions = zip(instances, self._predict(gaps, 1), twos, strict=True)
        return [self._vocabulary(instance).ranked(one, two) for instance, one, two in predictions]

    def _vocabulary(self, instance: Instance) -> Vocabulary:
        """The language's words as they would be written in the target's place."""
        language, is_capital = self._language, instance.target[:1].isupper()
        last = instance.sentence[: instance.start][-1:]
        before = " " if last.isspace() else "(" * bool(last)

        def load() -> Vocabulary:
            frequencies = {
                language.capitalised(word) if is_capital else word: share
                for word, share in language.common_words().items()
            }
            return Vocabulary(self._model.tokenizer, frequencies, before)

        kind = f"words of {digest(language)} after '{before}', capital: {is_capital}"
        return self._runtime.load(kind, self._model.model, load)

    def _spelled(
        self, instances: Sequence[Instance], gaps: Sequence[Tokens], count: int
    ) -> list[Iterable[Guess]]:
        """The likeliest first pieces, each continued for as long as the model expects more."""
        texts, starts, continuations = self._runtime.load("pieces", self._model.model, self._pieces)
        openers = starts if self._language.spaced else starts | continuations
        rows: list[Iterable[Guess]] = []
        for instance, gap, (scores,) in zip(instances, gaps, self._predict(gaps, 1), strict=True):
            order = scores.where(openers, -math.inf).argsort(descending=True)[: openers.sum()]
            suitable = (int(token) for token in order if self._suits(texts[token], instance))
            # Some will turn out to be the target, or the same word in another case.
            words: dict[Pieces, float] = {
                (t,): float(scores[t]) for t in islice(suitable, count + 5)
            }
            if self._language.spaced:
                words = self._completed(words, gap, continuations)
            spelled = (("".join(texts[t] for t in pieces), s) for pieces, s in words.items())
            rows.append(sorted(spelled, key=lambda guess: -guess[1]))
        return rows

    def _completed(
        self, words: dict[Pieces, float], gap: Tokens, continuations: torch.Tensor
    ) -> dict[Pieces, float]:
        at, ids = gap.read[0], gap.ids
        left, right = ids[1:at][-_COMPLETION_CONTEXT:], ids[at + 1 : -1][:_COMPLETION_CONTEXT]

        def next_piece(_: int, logits: torch.Tensor) -> tuple[int, float] | None:
            chances = logits[0].float().softmax(-1).cpu() * continuations
            return (int(chances.argmax()), math.log(chances.max())) if chances.sum() > 0.5 else None

        finished: dict[Pieces, float] = {}
        for _ in range(_MAX_PIECES):
            heads = [(ids[0], *left, *pieces) for pieces in words]
            inputs = [Tokens((*h, self._model.mask, *right, ids[-1]), (len(h),)) for h in heads]
            steps = list(zip(words.items(), self._model.predict(inputs, next_piece), strict=True))
            finished |= {pieces: score for (pieces, score), step in steps if not step}
            words = {(*pieces, step[0]): score + step[1] for (pieces, score), step in steps if step}
            if not words:
                break
        return finished

    def _pieces(self) -> tuple[list[str], torch.Tensor, torch.Tensor]:
        """Each token's letters, and which tokens start a word and which continue one."""
        tokenizer = self._model.tokenizer
        anchor = tokenizer("a", add_special_tokens=False)["input_ids"][-1]
        tokens = range(self._model.network.config.vocab_size)
        # Whatever its tokenizer's marks, a token that starts a word decodes after a space.
        decoded = tokenizer.backend_tokenizer.decode_batch([[anchor, token] for token in tokens])
        texts = [text.strip()[1:] for text in decoded]
        starts = torch.tensor([text[:1] == " " and is_letters(text[1:]) for text in texts])
        continuations = torch.tensor([bool(text) and is_letters(f"a{text}") for text in texts])
        return [text.strip() for text in texts], starts, continuations
