"""What the statistics say of each entry among the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.metrics import MAIN_METRIC
from lexboard.benchmark.results.entry import Entry
from lexboard.leaderboard.boards import published_score, shared_ranks

Interval = tuple[float, float]


@dataclass(frozen=True)
class Standing:
    """An entry's place. One without predictions has a rank alone."""

    entry: Entry
    rank: int | None
    #: The places spanned by the entries that cannot be told from this one.
    rank_range: tuple[int, int] | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)
    #: The Holm-corrected p-value against each other ranked entry with predictions, by name.
    p_values: dict[str, float] = field(default_factory=dict)

    @property
    def rank_text(self) -> str:
        return str(self.rank or "unranked")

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
    sentences = [example.sentence for example in gold.examples]
    main, rivals = metrics[0], [entry for entry in entries if entry.is_ranked]
    intervals, tests = _intervals(entries, metrics, sentences), _tests(rivals, main, sentences)
    scores = {entry.name: published_score(entry.metrics[main]) for entry in rivals}
    result = []
    for entry, rank in zip(entries, shared_ranks(entries, main), strict=True):
        standing = Standing(entry, rank, None, intervals.get(entry, {}), tests.get(entry, {}))
        if entry in tests:
            standing = replace(standing, rank_range=_rank_range(standing, main, scores))
        result.append(standing)
    return result


def _intervals(
    entries: Sequence[Entry], metrics: Sequence[str], sentences: list[str]
) -> dict[Entry, dict[str, Interval]]:
    import numpy as np

    from lexboard.benchmark.statistics import intervals

    known = {entry: entry.predictions for entry in entries if entry.predictions}
    columns = [predictions.column(name) for predictions in known.values() for name in metrics]
    bounds = iter(intervals(np.column_stack(columns), sentences).tolist() if known else ())
    return {entry: {name: tuple(next(bounds)) for name in metrics} for entry in known}


def _tests(
    entries: Sequence[Entry], metric: str, sentences: list[str]
) -> dict[Entry, dict[str, float]]:
    import numpy as np

    from lexboard.benchmark.statistics import corrected_p_values

    known = {entry: entry.predictions.column(metric) for entry in entries if entry.predictions}
    rows = (
        corrected_p_values(np.column_stack([*known.values()]), sentences).tolist() if known else []
    )
    return {
        entry: {other.name: p for other, p in zip(known, row, strict=True) if other is not entry}
        for entry, row in zip(known, rows, strict=True)
    }


def _rank_range(standing: Standing, metric: str, scores: dict[str, float]) -> tuple[int, int]:
    """An entry that cannot be tested is not told apart if its score lies in the interval."""
    from lexboard.benchmark.statistics import ALPHA

    p, (low, high) = standing.p_values, standing.intervals[metric]
    level = [scores[standing.entry.name]]
    level += [
        s for name, s in scores.items() if (p[name] >= ALPHA if name in p else low <= s <= high)
    ]
    best, worst = max(level), min(level)
    return 1 + sum(s > best for s in scores.values()), sum(s >= worst for s in scores.values())
