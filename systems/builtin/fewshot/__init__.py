"""A causal model's likeliest answers after a few examples, in any language."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import PositiveInt

from lexboard.systems.builtin.fewshot.prompt import SHIPPED, Prompt
from lexboard.systems.builtin.fewshot.stages import BATCH, FewShotScores, FewShotWords
from lexboard.systems.contract import Submission, Training
from lexboard.systems.instances import Candidate, Instance, sentence_key
from lexboard.systems.models.choice import Model
from lexboard.systems.registry import register

__all__ = ["FewShot", "FewShotScores", "FewShotWords", "Prompt", "Prompted"]

SOURCE = "fewshot"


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


@register("fewshot")
class FewShot(Prompted):
    """The likeliest words of a causal model that has been shown a few examples."""

    languages = ("*",)
    cost = 2.0

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        return [
            [Candidate(word, (SOURCE,), {"log_probability": s}) for word, s in found.items()]
            for found in self.likeliest(instances)
        ]
