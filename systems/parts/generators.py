"""Stages that propose substitutes from a masked model."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import TYPE_CHECKING, ClassVar

from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.instances import Instance
from lexboard.systems.languages import Language, language
from lexboard.systems.models.choice import Model

if TYPE_CHECKING:
    from lexboard.systems.models.interface import MaskedModel
    from lexboard.systems.models.tokens import Tokens

#: The papers' languages, in which a model of that language alone proposes its own tokens.
_PAPERS_LANGUAGES = ("en", "es", "pt")


@dataclass(frozen=True)
class MaskFilling(Stage[Instance, dict[str, float]]):
    """The likeliest words in the target's place, but for the target, with log-probabilities."""

    name = "masked_lm"
    #: Whether a multilingual model scores words of several pieces at a second, wider gap.
    two_masks: ClassVar[bool] = True

    model: Model
    count: int

    def key(self, item: Instance) -> object:
        return item, language(item.lang)

    def compute(self, items: Sequence[Instance], runtime: Runtime) -> list[dict[str, float]]:
        from lexboard.systems.parts.whole_words import WholeWords

        model, rows = runtime.masked(self.model), []
        for code, group in groupby(items, lambda instance: instance.lang):
            record, instances = language(code), list(group)
            with runtime.loading():
                record.load(["frequencies", "lemmas"])
            if code in _PAPERS_LANGUAGES and not model.is_multilingual:
                rows += self._own_tokens(model, record, instances)
            else:
                instances = instances if record.spaced else list(map(_after_a_stop, instances))
                words = WholeWords(runtime, model, record, self.two_masks)
                rows += words.fill(instances, self._gaps(model, instances), self.count)
        return rows

    def _own_tokens(
        self, model: "MaskedModel", record: Language, instances: Sequence[Instance]
    ) -> list[dict[str, float]]:
        def choose(index: int, fillers: Iterable[tuple[str, float]]) -> dict[str, float]:
            others = (f for f in fillers if not record.is_same_word(f[0], instances[index].target))
            return dict(islice((f for f in others if record.is_word(f[0])), self.count))

        return model.fill(self._gaps(model, instances), choose)

    def _gaps(self, model: "MaskedModel", instances: Sequence[Instance]) -> list["Tokens"]:
        cropped = [model.crop(instance, model.room) for instance in instances]
        return [tokens.with_gap([model.mask]) for tokens in model.encode(cropped)]


@dataclass(frozen=True)
class PairFilling(MaskFilling):
    """The same, with the unmasked sentence before the masked one (Qiang et al. 2020).

    A share of the first copy's tokens, never the target's, is masked at random.
    """

    name = "pair_lm"
    # With the target in sight, the second mask made the words worse on EASIER and SIMPLEX-PB.
    two_masks = False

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


def _after_a_stop(instance: Instance) -> Instance:
    """Unspaced text starts with a token for a space, which a mask there would predict."""
    if instance.start:
        return instance
    return replace(instance, sentence=f".{instance.sentence}", start=1, end=instance.end + 1)
