"""The parts of `fusion` that run a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from lexboard.systems.fusion.prompts import prompted
from lexboard.systems.instances import Pool
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.scorers import Scorer, by_pool, variants
from lexboard.systems.parts.words import frequencies
from lexboard.systems.runtime import Runtime, Stage


@dataclass(frozen=True)
class PromptedFilling(Stage[Pool, dict[str, list[float]]]):
    """The pool's words and the model's own, with one forward pass per prompt.

    Each word gets its number of pieces, then its first piece's log-probability under each prompt.
    """

    name = "prompts"

    model: Model
    templates: tuple[str, ...]
    #: How many words the model adds under all the prompts together. Each alone adds a quarter.
    count: int

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[dict[str, list[float]]]:
        import torch

        model = runtime.masked(self.model)
        prompts = [
            model.crop(prompted(pool.instance, template), model.room)
            for pool in items
            for template in self.templates
        ]
        gaps = [tokens.with_gap([model.mask]) for tokens in model.encode(prompts)]
        rows = torch.stack(model.predict(gaps, lambda _, logits: logits[0].log_softmax(-1).cpu()))
        results = []
        for pool, scores in zip(items, rows.split(len(self.templates)), strict=True):
            known = frequencies(runtime, pool.instance.lang)
            words = dict.fromkeys(pool.words)
            for row, count in [
                (scores.mean(0), self.count),
                *((s, self.count // 4) for s in scores),
            ]:
                guesses = (word for word, _ in model.ranked_words(row) if word in known)
                words |= dict.fromkeys(islice(guesses, count))
            spaced = [f" {word}" for word in words]
            pieces = model.tokenizer(spaced, add_special_tokens=False)["input_ids"]
            results.append(
                {
                    word: [len(ids), *scores[:, ids[0]].tolist()]
                    for word, ids in zip(words, pieces, strict=True)
                    if ids
                }
            )
        return results


@dataclass(frozen=True)
class WordProbability(Scorer):
    """A word's log-probability in the gap, piece by piece from the left."""

    name = "whole_word"

    model: Model

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model = runtime.masked(self.model)
        words = model.encode(variants(map(model.fit, items)))
        steps = [
            replace(word.masking(word.read[step + 1 :], model.mask), read=(position,))
            for word in words
            for step, position in enumerate(word.read)
        ]
        scores = iter(model.masked_log_probability(steps))
        return by_pool([sum(islice(scores, len(word.read))) for word in words], items)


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
