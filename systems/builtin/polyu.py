"""PolyU-CBS: masked-model candidates, re-ranked by their mean rank under up to three scorers."""

from collections.abc import Sequence

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.contract import Paper, Submission
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.models.catalogue import BERT_BASE, GPT2
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.ranking import by_mean_rank
from lexboard.systems.parts.scorers import (
    ContextualSimilarity,
    PseudoLogLikelihood,
    Scorer,
    SentenceProbability,
    word_by_word,
)
from lexboard.systems.registry import register

FAST_WINDOW = 2
#: At least this many words are generated, so that a sweep of `candidates` shares the stage.
_GENERATED = 50


@register("base")
class Base(Submission):
    """The words that a masked language model puts in the target's place."""

    languages = ("en", "es", "pt")
    paper = Paper("Chersoni and Hsu (2022)")
    reimplementation = True
    deviations = ("word pieces and punctuation are not candidates",)
    cost = 0.05
    batch_size = 128

    masked_model: Model = BERT_BASE
    candidates: PositiveInt = 30

    def scorers(self) -> list[Scorer]:
        """The scorers whose ranks are averaged with the masked model's own."""
        return []

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        generator = MaskFilling(self.masked_model, max(self.candidates, _GENERATED))
        fillers = self.runtime.run(generator, instances)
        pools = [
            Pool(instance, tuple(words)[: self.candidates])
            for instance, words in zip(instances, fillers, strict=True)
        ]
        scores = {generator.name: [list(words.values())[: self.candidates] for words in fillers]}
        scores |= {s.name: word_by_word(self.runtime, s, pools) for s in self.scorers()}
        return [
            by_mean_rank(pool.words, generator.name, {n: rows[i] for n, rows in scores.items()})
            for i, pool in enumerate(pools)
        ]


@register("base+lmprob")
class BaseLMProb(Base):
    """Masked-model candidates, re-ranked by the sentence's probability under a causal model."""

    cost = 0.8
    batch_size = 8

    causal_model: Model = GPT2

    def scorers(self) -> list[Scorer]:
        return [*super().scorers(), SentenceProbability(self.causal_model)]


@register("base+pll")
class BasePLL(Base):
    """Masked-model candidates, re-ranked by the sentence's pseudo-log-likelihood."""

    cost = 28.0
    batch_size = 1

    #: Tokens scored on each side of the candidate. By default all are, or two with `--fast`.
    window: NonNegativeInt | None = None

    def scorers(self) -> list[Scorer]:
        window = self.window
        if window is None and self.runtime.execution.fast:
            window = FAST_WINDOW
        return [*super().scorers(), PseudoLogLikelihood(self.masked_model, window)]


@register("base+cossim")
class BaseCosSim(Base):
    """Masked-model candidates, re-ranked by contextual similarity to the target."""

    cost = 0.9
    batch_size = 8

    layer: int = -1

    def scorers(self) -> list[Scorer]:
        return [*super().scorers(), ContextualSimilarity(self.masked_model, self.layer)]


@register("base+all")
class BaseAll(BasePLL, BaseCosSim, BaseLMProb):
    """Masked-model candidates, re-ranked by all three scorers."""

    cost = BasePLL.cost + BaseCosSim.cost + BaseLMProb.cost
