"""The stages of `fewshot`, which any system can use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from lexboard.systems.builtin.fewshot.prompt import CONTEXT, Prompt, hard_word, question
from lexboard.systems.builtin.fewshot.wording import wording
from lexboard.systems.engine.runtime import Runtime, Stage, in_groups
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.languages import language
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.scorers import by_pool

if TYPE_CHECKING:
    from lexboard.systems.models.completion import Completer, CompletingModel

#: How many instances advance together. The model remembers as many sentences between stages.
BATCH = 16
#: The most tokens of a sentence. Seven words a side exceed this only in some scripts.
_SENTENCE_TOKENS = 64
#: Reverse questions are short, so this many fill a forward pass.
_REVERSE_BATCH = 48
#: A word's fit includes so many of the words after it, which show whether its form is right.
_WORDS_AFTER = 2


@dataclass(frozen=True)
class FewShotWords(Stage[Instance, dict[str, float]]):
    """The likeliest answers to the prompt, in order, with their log-probabilities."""

    name = "fewshot"

    model: Model
    prompt: Prompt
    count: int = 10

    def compute(self, items: Sequence[Instance], runtime: Runtime) -> list[dict[str, float]]:
        model, completer = _after(self.prompt.opening, self.model, runtime)
        # A word has two tokens in English and twenty in Sinhala, and the examples tell which.
        steps = 4 + 2 * max(len(model.spell(answer)) for _, answer in self.prompt.examples)
        lines = [(question(_near(model, i)), partial(_is_substitute, instance=i)) for i in items]
        return [
            words
            for batch in in_groups(lines, BATCH)
            for words in completer.likeliest(batch, self.count, max(steps, 8))
        ]


@dataclass(frozen=True)
class FewShotScores(Stage[Pool, list[float]]):
    """The log-probability of each word of a pool as the answer to the prompt."""

    name = "fewshot_scores"

    model: Model
    prompt: Prompt
    #: A word that is less likely gets this score, which spares computing its later tokens.
    floor: float = -math.inf

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model, completer = _after(self.prompt.opening, self.model, runtime)
        lines = [(question(_near(model, pool.instance)), pool.words) for pool in items]
        return [
            row for batch in in_groups(lines, BATCH) for row in completer.scores(batch, self.floor)
        ]


@dataclass(frozen=True)
class ReverseScores(Stage[Pool, list[float]]):
    """For each word of a pool, the target's log-probability as a harder synonym of it."""

    name = "fewshot_reverse"

    model: Model
    prompt: Prompt

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        _, completer = _after(self.prompt.reverse_opening, self.model, runtime)
        lines = [(f" {word}:", [hard_word(pool.instance)]) for pool in items for word in pool.words]
        rows = (
            row for batch in in_groups(lines, _REVERSE_BATCH) for row in completer.scores(batch)
        )
        return by_pool((score for (score,) in rows), items)


@dataclass(frozen=True)
class FitScores(Stage[Pool, list[float]]):
    """The log-probability of each word of a pool, and of the next two, in the target's place."""

    name = "fewshot_fit"

    model: Model

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model, completer = _after("", self.model, runtime)
        lines = [_in_place(_near(model, pool.instance), pool.words) for pool in items]
        return [row for batch in in_groups(lines, BATCH) for row in completer.continuing(batch)]


def load(model: Model, runtime: Runtime) -> "CompletingModel":
    """The model as these stages use it, loaded once per run."""

    def loader() -> "CompletingModel":
        from lexboard.systems.models.completion import CompletingModel

        return CompletingModel(model, runtime.execution)

    return runtime.load("completing", model, loader)


def _after(opening: str, model: Model, runtime: Runtime) -> tuple["CompletingModel", "Completer"]:
    """The examples are computed once per run, which counts as loading."""
    loaded = load(model, runtime)
    with runtime.loading():
        return loaded, loaded.after(opening)


def _near(model: "CompletingModel", instance: Instance) -> Instance:
    return model.crop(instance.around(CONTEXT), _SENTENCE_TOKENS)


def _in_place(instance: Instance, words: Sequence[str]) -> tuple[str, list[str]]:
    """The sentence up to the last space before the target, and how it goes on with each word."""
    before, _, attached = instance.sentence[: instance.start].rpartition(" ")
    near = instance.around(_WORDS_AFTER)
    texts = [attached + near.with_word(word).sentence[near.start :] for word in words]
    return f"{wording(instance.lang).sentence}: {before}".rstrip(), texts


def _is_substitute(text: str, instance: Instance) -> bool:
    """Whether text has its language's case and spacing, and holds no form of the target."""
    own, target = language(instance.lang), instance.target
    is_well_written = text == own.cased(text, instance) and (own.spaced or " " not in text)
    return is_well_written and not any(
        own.is_same_word(part, target) or own.readings(part) & own.readings(target)
        for part in (text, *text.split())
    )
