"""Stages that propose substitutes."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.instances import Instance
from lexboard.systems.languages.words import is_word
from lexboard.systems.models.choice import Model

if TYPE_CHECKING:
    from lexboard.systems.models.interface import MaskedModel
    from lexboard.systems.models.tokens import Tokens


@dataclass(frozen=True)
class MaskFilling(Stage[Instance, dict[str, float]]):
    """The likeliest words in the target's place, but for the target, with log-probabilities."""

    name = "masked_lm"

    model: Model
    count: int

    def compute(self, items: Sequence[Instance], runtime: Runtime) -> list[dict[str, float]]:
        def choose(instance: Instance, fillers: Iterable[tuple[str, float]]) -> dict[str, float]:
            target, lang = instance.target.lower(), instance.lang
            words = (f for f in fillers if f[0] != target and is_word(runtime, f[0], lang))
            return dict(islice(words, self.count))

        model = runtime.masked(self.model)
        return model.fill(self._gaps(model, items), lambda i, fillers: choose(items[i], fillers))

    def _gaps(self, model: "MaskedModel", instances: Sequence[Instance]) -> list["Tokens"]:
        cropped = [model.crop(instance, model.room) for instance in instances]
        return [tokens.with_gap([model.mask]) for tokens in model.encode(cropped)]


@dataclass(frozen=True)
class PairFilling(MaskFilling):
    """The same, with the unmasked sentence before the masked one (Qiang et al. 2020).

    A share of the first copy's tokens, never the target's, is masked at random.
    """

    name = "pair_lm"

    masked_share: float = 0.0
    seed: int = 0

    def _gaps(self, model: "MaskedModel", instances: Sequence[Instance]) -> list["Tokens"]:
        cropped = [model.crop(instance, model.room // 2) for instance in instances]
        pairs = model.encode(cropped, after=[instance.sentence for instance in cropped])
        gaps = []
        for instance, alone, pair in zip(cropped, model.encode(cropped), pairs, strict=True):
            others = [at for at in model.scored_positions(alone, None) if at not in alone.read]
            chance = random.Random(f"{self.seed} {instance.sentence} {instance.start}")
            hidden = chance.sample(others, int(self.masked_share * len(others)))
            masked = replace(pair.masking(hidden, model.mask), read=pair.read)
            gaps.append(masked.with_gap([model.mask]))
        return gaps
