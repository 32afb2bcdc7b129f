"""Stages that propose substitutes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from lexboard.systems.instances import Instance
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.frequency import frequencies
from lexboard.systems.runtime import Runtime, Stage


@dataclass(frozen=True)
class MaskFilling(Stage[Instance, dict[str, float]]):
    """The likeliest words in the target's place, but for the target, with log-probabilities."""

    name = "masked_lm"

    model: Model
    count: int

    def compute(self, items: Sequence[Instance], runtime: Runtime) -> list[dict[str, float]]:
        def choose(instance: Instance, fillers: Iterable[tuple[str, float]]) -> dict[str, float]:
            # A token that starts a word may be only its first piece ("acontec").
            known = frequencies(runtime, instance.lang)
            target = instance.target.lower()
            words = (pair for pair in fillers if pair[0] != target and pair[0] in known)
            return dict(islice(words, self.count))

        return runtime.masked(self.model).fill(items, choose)
