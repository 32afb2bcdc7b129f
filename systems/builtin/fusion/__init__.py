"""Lexboard's own system: words from a masked model and from dictionaries, under a fitted ranker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveInt

from lexboard.systems.builtin.fusion import dictionaries
from lexboard.systems.builtin.fusion.features import Features
from lexboard.systems.builtin.fusion.weights import SHIPPED, Weights, linear_score
from lexboard.systems.contract import Submission, Training
from lexboard.systems.engine.resources import Resource
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.models.catalogue import STRONGEST_ENCODER, STRONGEST_MASKED
from lexboard.systems.models.choice import Model
from lexboard.systems.registry import register


class FusionFeatures(Submission):
    """The candidates of `fusion` with their features, unranked. The ranker is fitted on these."""

    name = "fusion"
    languages = ("en", "es", "pt")
    cost = 1.2
    batch_size = 8

    masked_model: Model = STRONGEST_MASKED
    encoder: Model = STRONGEST_ENCODER
    #: How many of the pooled words are scored in context and ranked.
    candidates: PositiveInt = 30

    def resources(self) -> list[Resource]:
        return dictionaries.resources(self.lang)

    def load(self) -> None:
        self._features = Features(self.runtime, self.lang, self.masked_model, self.encoder)

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        return self._features.candidates(instances, self.candidates)


@register("fusion")
class Fusion(FusionFeatures):
    """Masked-model and dictionary words, ranked by a linear model fitted on other gold sets."""

    weights: Path = SHIPPED

    def training(self) -> Training:
        fitted, other = Weights.read(self.weights).training, super().training()
        return replace(
            other,
            datasets=fitted.datasets + other.datasets,
            sentences=fitted.sentences | other.sentences,
        )

    def load(self) -> None:
        self._weights = Weights.read(self.weights).of(self.lang)
        super().load()

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        return [
            sorted(map(self._scored, row), key=lambda candidate: -candidate.scores["score"])
            for row in super().predict(instances)
        ]

    def _scored(self, candidate: Candidate) -> Candidate:
        if unfitted := candidate.scores.keys() - self._weights.keys():
            raise InputError(
                f"{self.weights.name} has no weight for the feature {min(unfitted)}, so it was "
                f"fitted for another system or version. Run `lexboard fit --system {self.name}`."
            )
        score = linear_score(self._weights, candidate)
        return Candidate(candidate.word, candidate.sources, {"score": score, **candidate.scores})
