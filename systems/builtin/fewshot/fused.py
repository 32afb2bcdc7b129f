"""`fusion` with the words and the log-probabilities of `fewshot`."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexboard.systems.builtin.fewshot import SOURCE, FewShotScores, FitScores, Prompted
from lexboard.systems.builtin.fusion import Fusion, FusionFeatures
from lexboard.systems.builtin.fusion.features import add_rank
from lexboard.systems.builtin.fusion.pooling import promise
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.parts.steps import Row
from lexboard.systems.registry import register

#: Below this, a log-probability says no more than that the word is unlikely.
_FLOOR = -10.0
#: How many of the most promising words get the reverse question and a score for their fit.
_CHECKED = 10


class FusedFeatures(Prompted, FusionFeatures):
    """The candidates of `fusion+fewshot` with their features, unranked."""

    name = "fusion+fewshot"
    cost = 3.0
    # With sixteen, its three models take more than 8 GB.
    batch_size = 8

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        likeliest = self.likeliest(instances)
        rows = self._features.candidates(instances, self.candidates, likeliest)
        self._add_answer_scores(instances, rows, likeliest)
        pools = list(map(_most_promising, instances, rows))
        checks = {
            "fewshot_reverse": self.reverse(pools),
            "fewshot_fit": self.runtime.run(FitScores(self.model), pools),
        }
        for name, column in checks.items():
            for row, pool, scores in zip(rows, pools, column, strict=True):
                lags = (score - max(scores) for score in scores)
                _add_feature(row, name, dict(zip(pool.words, lags, strict=True)))
        return [
            [replace(c, sources=c.sources + (SOURCE,) * (c.word in found)) for c in row]
            for row, found in zip(rows, likeliest, strict=True)
        ]

    def _add_answer_scores(
        self, instances: Sequence[Instance], rows: list[Row], likeliest: list[dict[str, float]]
    ) -> None:
        others = [
            Pool(instance, tuple(c.word for c in row if c.word not in found))
            for instance, row, found in zip(instances, rows, likeliest, strict=True)
        ]
        scores = self.runtime.run(FewShotScores(self.model, self.prompt, _FLOOR), others)
        for row, found, pool, own in zip(rows, likeliest, others, scores, strict=True):
            _add_feature(row, "fewshot_score", found | dict(zip(pool.words, own, strict=True)))


def _most_promising(instance: Instance, row: Row) -> Pool:
    best = heapq.nlargest(_CHECKED, row, key=lambda c: promise(c) + c.scores["fewshot_score"])
    return Pool(instance, tuple(candidate.word for candidate in best))


def _add_feature(row: Row, name: str, scores: dict[str, float]) -> None:
    """With its rank. A word that has no score gets the floor."""
    for candidate in row:
        candidate.scores[name] = max(scores.get(candidate.word, _FLOOR), _FLOOR)
    add_rank(row, name)


@register("fusion+fewshot")
class FusionFewShot(Fusion, FusedFeatures):
    """The words of fusion and of fewshot, ranked by a linear model fitted on other gold sets."""

    weights: Path = Path(__file__).parent / "data/weights.json"
