"""What the statistics say of each entry among the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lexboard.benchmark.entries import Entry
from lexboard.benchmark.gold import Gold
from lexboard.benchmark.metrics import MAIN_METRIC
from lexboard.leaderboard.boards import published_score, shared_ranks


@dataclass(frozen=True)
class Standing:
    """An entry's place. One without predictions has a rank alone."""

    entry: Entry
    rank: int
    #: The places spanned by the entries that the tests cannot tell from this one.
    rank_range: tuple[int, int] | None = None
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    #: The Holm-corrected p-value against each other entry with predictions, by name.
    p_values: dict[str, float] = field(default_factory=dict)

    @property
    def rank_range_text(self) -> str:
        if not self.rank_range:
            return ""
        best, worst = self.rank_range
        return str(best) if best == worst else f"{best}-{worst}"


def standings(
    gold: Gold, entries: Sequence[Entry], metrics: Sequence[str] = (MAIN_METRIC,)
) -> list[Standing]:
    """Ranks and tests on the first of the metrics, and intervals for all of them."""
    import numpy as np

    from lexboard.benchmark import statistics

    scores = {entry: published_score(entry.metrics[metrics[0]]) for entry in entries}
    rank = dict(zip(entries, shared_ranks(entries, metrics[0]), strict=True))
    result = {entry: Standing(entry, rank[entry]) for entry in entries}
    tested = {entry: entry.predictions for entry in entries if entry.predictions}
    if tested:
        sentences = [example.sentence for example in gold.examples]
        columns = np.column_stack([p.column(name) for p in tested.values() for name in metrics])
        bounds = statistics.intervals(columns, sentences).reshape(len(tested), -1, 2).tolist()
        tests = statistics.corrected_p_values(columns[:, :: len(metrics)], sentences).tolist()
        for entry, own_bounds, own_tests in zip(tested, bounds, tests, strict=True):
            p = {o: value for o, value in zip(tested, own_tests, strict=True) if o is not entry}
            own = {name: (low, high) for name, (low, high) in zip(metrics, own_bounds, strict=True)}
            low, high = own[metrics[0]]
            # An entry that cannot be tested is not told apart if its score is in the interval.
            level = [
                scores[other]
                for other in entries
                if other is entry
                or (p[other] >= statistics.ALPHA if other in p else low <= scores[other] <= high)
            ]
            rank_range = (
                1 + sum(score > max(level) for score in scores.values()),
                sum(score >= min(level) for score in scores.values()),
            )
            by_name = {other.name: value for other, value in p.items()}
            result[entry] = Standing(entry, rank[entry], rank_range, own, by_name)
    return list(result.values())
