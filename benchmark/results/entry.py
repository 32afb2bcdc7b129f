"""A row of a leaderboard, whether it was run here, submitted or published."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import (
    METRICS,
    Words,
    mean_scores,
    scored_words,
)
from lexboard.benchmark.results.record import Record

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """Per instance: the words that are scored, all that were considered, and every metric."""

    words: list[list[str]]
    pools: Sequence[Words]
    scores: "NDArray[float64]"

    def column(self, metric: str) -> "NDArray[float64]":
        return self.scores[:, METRICS.index(metric)]


@dataclass(frozen=True, eq=False)
class Entry:
    record: Record
    metrics: dict[str, float]
    #: Of most official runs, only the scores were published.
    predictions: Predictions | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.record.label

    @property
    def is_ranked(self) -> bool:
        """A system is not ranked on a set that shares sentences with its training data."""
        return not self.record.seen_instances

    @classmethod
    def scored(
        cls, record: Record, gold: Gold, rows: Sequence[Words], pools: Sequence[Words]
    ) -> Self:
        words = list(map(scored_words, rows, gold.targets))
        scores = gold.instance_scores(words)
        return cls(record, gold.keep_usable(mean_scores(scores)), Predictions(words, pools, scores))
