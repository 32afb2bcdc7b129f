"""The stages of `fewshot`, which any system can use."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from lexboard.systems.builtin.fewshot.prompt import CONTEXT, Prompt, question
from lexboard.systems.engine.runtime import Item, Runtime, Stage
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.languages import language
from lexboard.systems.models.choice import Model

if TYPE_CHECKING:
    from lexboard.systems.models.completion import CompletingModel

#: How many instances advance together. The model remembers as many sentences between stages.
BATCH = 16
#: The most tokens of a sentence. Twelve words a side exceed this only in some scripts.
_SENTENCE_TOKENS = 96


@dataclass(frozen=True)
class FewShotWords(Stage[Instance, dict[str, float]]):
    """The likeliest answers to the prompt, in order, with their log-probabilities."""

    name = "fewshot"

    model: Model
    prompt: Prompt
    count: int = 10

    def compute(self, items: Sequence[Instance], runtime: Runtime) -> list[dict[str, float]]:
        model = load(self.model, runtime)
        completer = model.after(self.prompt.opening)
        # A word has two tokens in English and twenty in Sinhala, and the examples tell which.
        steps = 4 + 2 * max(len(model.spell(answer)) for _, answer in self.prompt.examples)
        lines = [(_question(model, i), partial(_is_substitute, instance=i)) for i in items]
        return [
            words
            for batch in _batches(lines)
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
        model = load(self.model, runtime)
        completer = model.after(self.prompt.opening)
        lines = [(_question(model, pool.instance), pool.words) for pool in items]
        return [row for batch in _batches(lines) for row in completer.scores(batch, self.floor)]


def load(model: Model, runtime: Runtime) -> "CompletingModel":
    """The model as these stages use it, loaded once per run."""

    def loader() -> "CompletingModel":
        from lexboard.systems.models.completion import CompletingModel

        return CompletingModel(model, runtime.execution)

    return runtime.load("completing", model, loader)


def _question(model: "CompletingModel", instance: Instance) -> str:
    return question(model.crop(instance.around(CONTEXT), _SENTENCE_TOKENS))


def _batches(lines: list[Item]) -> Iterator[list[Item]]:
    return (lines[at : at + BATCH] for at in range(0, len(lines), BATCH))


def _is_substitute(text: str, instance: Instance) -> bool:
    """Whether text has its language's case and spacing, and holds no form of the target."""
    own, target = language(instance.lang), instance.target
    is_well_written = text == own.cased(text, instance) and (own.spaced or " " not in text)
    return is_well_written and not any(
        own.is_same_word(part, target) or own.readings(part) & own.readings(target)
        for part in (text, *text.split())
    )
