"""LSBert: a masked model sees the sentence beside its masked copy, and five ranks are summed."""

from collections.abc import Sequence

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.contract import Paper, Submission
from lexboard.systems.engine.resources import Resource
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.languages.words import stem, zipf
from lexboard.systems.lexicons.ppdb import PPDB, Paraphrases
from lexboard.systems.models.catalogue import BERT_BASE, SENTENCE_ENCODER
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.generators import PairFilling
from lexboard.systems.parts.ranking import by_mean_rank, ranks
from lexboard.systems.parts.scorers import PseudoLogLikelihood, TextSimilarity
from lexboard.systems.registry import register
from lexboard.systems.settings import Share

_PROPOSALS = 80


@register("lsbert")
class LSBert(Submission):
    """Masked-model words given the original sentence too, ranked by five features."""

    languages = ("en", "es", "pt")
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

    def resources(self) -> list[Resource]:
        return [PPDB] if self.lang == "en" else []

    def load(self) -> None:
        self._paraphrases = Paraphrases(PPDB.fetch()) if self.resources() else None

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        generator = PairFilling(self.masked_model, _PROPOSALS, self.masked_share, self.seed)
        proposals = self.runtime.run(generator, instances)
        pools = list(map(self._select, instances, proposals))
        similarities = self.runtime.run(
            TextSimilarity(self.encoder), [(p.instance.target.lower(), p.words) for p in pools]
        )
        fits = self.runtime.run(
            PseudoLogLikelihood(self.masked_model, mean=True),
            [Pool(pool.instance.around(self.loss_window), pool.words) for pool in pools],
        )
        return list(map(self._rank, pools, proposals, similarities, fits))

    def _select(self, instance: Instance, proposals: dict[str, float]) -> Pool:
        words = [
            word
            for word in proposals
            if stem(word, self.lang) != stem(instance.target, self.lang)
            and zipf(self.runtime, word, self.lang) > self.min_zipf
        ]
        return Pool(instance, tuple(words[: self.candidates]))

    def _rank(
        self, pool: Pool, proposals: dict[str, float], similarity: list[float], fit: list[float]
    ) -> list[Candidate]:
        scores = {
            PairFilling.name: [proposals[word] for word in pool.words],
            "similarity": similarity,
            "zipf": [zipf(self.runtime, word, self.lang) for word in pool.words],
            "window_fit": fit,
        }
        rankings: list[Sequence[float]] = [ranks(values) for values in scores.values()]
        if self._paraphrases:
            listed = self._paraphrases.of(pool.instance.target)
            unlisted_rank = max(len(pool.words) / 3, 1)
            scores["ppdb_rank"] = [1 if word in listed else unlisted_rank for word in pool.words]
            rankings.append(scores["ppdb_rank"])
        return by_mean_rank(pool.words, PairFilling.name, scores, rankings)
