"""LSBert: a masked model sees the sentence beside its masked copy, and five ranks are summed."""

from collections.abc import Iterator

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.contract import Paper
from lexboard.systems.models.catalogue import BERT_BASE, SENTENCE_ENCODER
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.composition import Composition
from lexboard.systems.parts.filters import Common, OtherStem, Top
from lexboard.systems.parts.reranking import Frequency, InPPDB, Order, Rerank, Similarity, WindowFit
from lexboard.systems.parts.sources import PairedWords
from lexboard.systems.parts.steps import Step
from lexboard.systems.registry import register
from lexboard.systems.settings import Share

_PROPOSALS = 80


@register("lsbert")
class LSBert(Composition):
    """Masked-model words given the original sentence too, ranked by five features."""

    paper = Paper("Qiang, Li, Zhu, Yuan and Wu (2020)", "https://arxiv.org/abs/2006.14939")
    reimplementation = True
    deviations = (
        "base-size masked models (the English original is BERT large)",
        "no random masking of the first copy",
        "a sentence encoder on the bare words for fastText",
        "PPDB 1.0 for the original's pack, and wordfreq's frequencies",
    )
    cost = 1.1
    batch_size = 8

    masked_model: Model = BERT_BASE
    encoder: Model = SENTENCE_ENCODER
    candidates: PositiveInt = 10
    min_zipf: float = 3.0
    #: The share of the first copy's other tokens that is masked at random. The original is 0.5.
    masked_share: Share = 0.0
    seed: int = 0
    #: Words on each side of the candidate over which the masked model's loss is taken.
    loss_window: NonNegativeInt = 5

    def steps(self) -> Iterator[Step]:
        model = self.masked_model
        # Few are filtered out where there are no frequencies, and each then costs more passes.
        count = _PROPOSALS if self.language.frequencies else 2 * self.candidates
        yield PairedWords(model, count, masked_share=self.masked_share, seed=self.seed)
        yield from (OtherStem(), Common(self.min_zipf), Top(self.candidates))
        fit = WindowFit(model, self.loss_window)
        yield Rerank(Order(), Similarity(self.encoder), Frequency(), fit, InPPDB())
