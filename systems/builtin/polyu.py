"""PolyU-CBS: masked-model candidates, re-ranked by their mean rank under up to three scorers."""

from collections.abc import Iterator

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.contract import Paper
from lexboard.systems.models.catalogue import BERT_BASE, GPT2
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.composition import Composition
from lexboard.systems.parts.reranking import PLL, CosSim, LMProb, Order, Rerank, Scorer
from lexboard.systems.parts.sources import MaskedWords
from lexboard.systems.parts.steps import Step
from lexboard.systems.registry import register


@register("base")
class Base(Composition):
    """The words that a masked language model puts in the target's place."""

    paper = Paper("Chersoni and Hsu (2022)")
    reimplementation = True
    deviations = (
        "word pieces and punctuation are not candidates",
        "a multilingual model proposes whole words, and gives cosSim a middle layer",
    )
    cost = 0.05
    batch_size = 128

    masked_model: Model = BERT_BASE
    candidates: PositiveInt = 30

    def scorers(self) -> list[Scorer]:
        """The scorers whose ranks are averaged with the masked model's own."""
        return []

    def steps(self) -> Iterator[Step]:
        yield MaskedWords(self.masked_model, self.candidates)
        yield Rerank(Order(), *self.scorers())


@register("base+lmprob")
class BaseLMProb(Base):
    """Masked-model candidates, re-ranked by the sentence's probability under a causal model."""

    cost = 0.8
    batch_size = 8

    causal_model: Model = GPT2

    def scorers(self) -> list[Scorer]:
        return [*super().scorers(), LMProb(self.causal_model)]


@register("base+pll")
class BasePLL(Base):
    """Masked-model candidates, re-ranked by the sentence's pseudo-log-likelihood."""

    cost = 28.0
    batch_size = 4

    #: Tokens scored on each side of the candidate. By default all are, but `--fast` prunes them.
    window: NonNegativeInt | None = None

    def scorers(self) -> list[Scorer]:
        return [*super().scorers(), PLL(self.masked_model, self.window)]


@register("base+cossim")
class BaseCosSim(Base):
    """Masked-model candidates, re-ranked by contextual similarity to the target."""

    cost = 0.9
    batch_size = 8

    #: By default the last, or a middle one of a multilingual model.
    layer: int | None = None

    def scorers(self) -> list[Scorer]:
        return [*super().scorers(), CosSim(self.masked_model, self.layer)]


@register("base+all")
class BaseAll(BasePLL, BaseCosSim, BaseLMProb):
    """Masked-model candidates, re-ranked by all three scorers."""

    cost = BasePLL.cost + BaseCosSim.cost + BaseLMProb.cost
