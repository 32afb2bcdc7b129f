"""The parts of `fusion` that run a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from lexboard.systems.builtin.fusion.prompts import prompted
from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.languages.words import frequencies
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.scorers import by_pool, variants

if TYPE_CHECKING:
    from torch import Tensor

    from lexboard.systems.models.interface import MaskedModel


@dataclass(frozen=True)
class PromptedFilling(Stage[Pool, dict[str, list[float]]]):
    """The pool's words and the model's own, with one forward pass per prompt.

    Each word gets its number of pieces, its share of the first of them, and then that piece's
    log-probability under each prompt.
    """

    name = "prompts"

    model: Model
    templates: tuple[str, ...]
    #: How many words the model adds under all the prompts together. Each alone adds a quarter.
    count: int

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[dict[str, list[float]]]:
        from lexboard.systems.parts.vocabulary import Vocabulary

        model = runtime.masked(self.model)
        # The last batch's guesses are kept, since more words for the same gaps may follow.
        guess = runtime.load("guesses", self.model, lambda: lru_cache(1)(partial(_guess, model)))
        rows = guess(tuple(prompted(p.instance, text) for p in items for text in self.templates))
        lang = items[0].instance.lang
        vocabulary = runtime.load(
            f"{lang} words",
            self.model,
            lambda: Vocabulary(model.tokenizer, frequencies(runtime, lang)),
        )
        results = []
        for pool, scores in zip(items, rows.split(len(self.templates)), strict=True):
            words = [*pool.words, *vocabulary.likeliest(scores.mean(0), self.count)]
            words += [word for row in scores for word in vocabulary.likeliest(row, self.count // 4)]
            results.append(
                {
                    word: [
                        len(ids),
                        vocabulary.log_share(word, ids[0]),
                        *scores[:, ids[0]].tolist(),
                    ]
                    for word, ids in zip(words, vocabulary.pieces(words), strict=True)
                }
            )
        return results


def _guess(model: "MaskedModel", prompts: tuple[Instance, ...]) -> "Tensor":
    """For each prompt, every token's log-probability in the target's place."""
    import torch

    encoded = model.encode([model.crop(prompt, model.room) for prompt in prompts])
    gaps = [tokens.with_gap([model.mask]) for tokens in encoded]
    rows = model.predict(gaps, lambda _, logits: logits[0].log_softmax(-1).cpu())
    model.rest()
    return torch.stack(rows)


@dataclass(frozen=True)
class MeaningKept(Stage[Pool, list[list[float]]]):
    """Under a sentence encoder, how like the original are the sentence and the word in it."""

    name = "meaning"

    model: Model

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[list[float]]]:
        model = runtime.encoder(self.model)
        pools = [model.fit(pool) for pool in items]
        originals = model.embed_in_context([pool.instance for pool in pools])
        changed = by_pool(model.embed_in_context(variants(pools)), pools)
        return [
            [(vectors * original).sum(-1).tolist() for vectors in row]
            for original, row in zip(originals, changed, strict=True)
        ]
