"""A causal model's likeliest answers after a few examples, in any language."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.builtin.fewshot.prompt import SHIPPED, Prompt
from lexboard.systems.builtin.fewshot.stages import (
    BATCH,
    FewShotScores,
    FewShotWords,
    FitScores,
    ReverseScores,
)
from lexboard.systems.contract import Submission, Training
from lexboard.systems.instances import Candidate, Instance, Pool, sentence_key
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.scorers import word_by_word
from lexboard.systems.registry import register

__all__ = [
    "FewShot",
    "FewShotScores",
    "FewShotWords",
    "FitScores",
    "Prompt",
    "Prompted",
    "ReverseScores",
]

SOURCE = "fewshot"
#: People answer with one word far more often than the model does.
_PHRASE_PENALTY = 2.5
_REVERSE_WEIGHT = 0.5


class Prompted(Submission):
    """A system that asks a large causal model, with the settings and marks that go with that."""

    runs_by_default = False
    made_after_gold = True
    large_models = ("model",)
    batch_size = BATCH

    model: Model = Model("HuggingFaceTB/SmolLM3-3B")
    #: A file of examples, or a folder with one for each language.
    examples: Path = SHIPPED
    #: How many words the search looks for.
    words: PositiveInt = 10

    @cached_property
    def prompt(self) -> Prompt:
        return Prompt.read(self.lang, self.examples)

    def training(self) -> Training:
        """The model is shown its examples' answers."""
        shown = {sentence_key(instance.sentence) for instance, _ in self.prompt.examples}
        return replace(super().training(), sentences=frozenset(shown))

    def likeliest(self, instances: Sequence[Instance]) -> list[dict[str, float]]:
        """Each instance's likeliest words, in order, with their log-probabilities."""
        return self.runtime.run(FewShotWords(self.model, self.prompt, self.words), instances)

    def reverse(self, pools: Sequence[Pool]) -> list[list[float]]:
        """How likely each word is to lead back to the target, as log-probabilities."""
        return word_by_word(self.runtime, ReverseScores(self.model, self.prompt), pools)


@register("fewshot")
class FewShot(Prompted):
    """The likeliest words of a causal model that has been shown a few examples."""

    languages = ("*",)
    cost = 2.0

    #: How many of the best words are ranked again with the reverse question.
    checked: NonNegativeInt = 4

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        rows = list(map(_single_words_first, instances, self.likeliest(instances)))
        pools = [
            Pool(instance, tuple(candidate.word for candidate in row[: self.checked]))
            for instance, row in zip(instances, rows, strict=True)
        ]
        for row, scores in zip(rows, self.reverse(pools), strict=True):
            for candidate, score in zip(row, scores, strict=False):
                candidate.scores["reverse"] = score
                candidate.scores["score"] += _REVERSE_WEIGHT * score
        return [_best_first(row[: self.checked]) + row[self.checked :] for row in rows]


def _single_words_first(instance: Instance, found: dict[str, float]) -> list[Candidate]:
    """An answer with more words than the target has needs to be far likelier than the others."""
    row = []
    for word, score in found.items():
        penalty = _PHRASE_PENALTY * (len(word.split()) > len(instance.target.split()))
        row.append(Candidate(word, (SOURCE,), {"score": score - penalty, "log_probability": score}))
    return _best_first(row)


def _best_first(row: list[Candidate]) -> list[Candidate]:
    return sorted(row, key=lambda candidate: -candidate.scores["score"])
