"""`fusion` with the words and the log-probabilities of `fewshot`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexboard.systems.builtin.fewshot import SOURCE, FewShotScores, Prompted
from lexboard.systems.builtin.fusion import Fusion, FusionFeatures
from lexboard.systems.builtin.fusion.features import add_rank
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.registry import register

#: Below this, a log-probability says no more than that the word is unlikely.
_FLOOR = -10.0


class FusedFeatures(Prompted, FusionFeatures):
    """The candidates of `fusion+fewshot` with their features, unranked."""

    name = "fusion+fewshot"
    cost = 3.5

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        likeliest = self.likeliest(instances)
        rows = self._features.candidates(instances, self.candidates, likeliest)
        others = [
            Pool(instance, tuple(c.word for c in row if c.word not in found))
            for instance, row, found in zip(instances, rows, likeliest, strict=True)
        ]
        scores = self.runtime.run(FewShotScores(self.model, self.prompt, _FLOOR), others)
        scored = (dict(zip(p.words, s, strict=True)) for p, s in zip(others, scores, strict=True))
        return list(map(_described, rows, likeliest, scored))


def _described(
    row: list[Candidate], found: dict[str, float], others: dict[str, float]
) -> list[Candidate]:
    for candidate in row:
        candidate.scores["fewshot_score"] = max((others | found)[candidate.word], _FLOOR)
    add_rank(row, "fewshot_score")
    return [replace(c, sources=c.sources + (SOURCE,) * (c.word in found)) for c in row]


@register("fusion+fewshot")
class FusionFewShot(Fusion, FusedFeatures):
    """The words of fusion and of fewshot, ranked by a linear model fitted on other gold sets."""

    weights: Path = Path(__file__).parent / "data/weights.json"
