"""The systems that have a score in every language of a split."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from lexboard.benchmark.metrics import METRICS
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import KINDS
from lexboard.benchmark.results.variant import Variant
from lexboard.leaderboard.boards import Board, ranked

_RECORDED = Variant(recorded=True)


@dataclass(frozen=True)
class Overall:
    """Entries whose metrics are means over the boards' languages.

    Under a language's name, an entry also has its score there on the metric that ranks.
    """

    boards: list[Board]
    #: The metrics that every language's answers support.
    metrics: list[str]
    entries: list[Entry]

    @property
    def id(self) -> str:
        first = self.boards[0]
        return replace(first, gold=replace(first.gold, lang="all")).id


def overall_views(boards: Sequence[Board]) -> list[Overall]:
    """One for each split of a dataset that has boards in several languages."""
    groups: defaultdict[tuple[str, str], list[Board]] = defaultdict(list)
    for board in sorted(boards, key=lambda board: board.language):
        groups[board.gold.dataset, board.group].append(board)
    return [_overall(group) for group in groups.values() if len(group) > 1]


def _overall(boards: list[Board]) -> Overall:
    systems: defaultdict[tuple[str, Variant, bool], dict[str, Entry]] = defaultdict(dict)
    for board in boards:
        # English has no stand-ins. Where a system ran with and without, the paper's models count.
        for entry in sorted(board.entries, key=lambda e: not e.record.variant.stand_in):
            record = entry.record
            variant = replace(record.variant, stand_in=False, origin="")
            key = record.system, _RECORDED if variant.recorded else variant, record.is_submitted
            systems[key][board.language] = entry
    # Where a recorded run gave way to the same run made here, that one stands for it.
    for (system, variant, _), parts in systems.items():
        for board in boards if variant == _RECORDED else ():
            if board.language not in parts and (own := board.closest_to_default(system)):
                parts[board.language] = own
    metric = boards[0].metric
    metrics = [name for name in METRICS if all(board.gold.usable([name]) for board in boards)]
    complete = (parts for parts in systems.values() if len(parts) == len(boards))
    return Overall(boards, metrics, ranked([_mean(p, metrics, metric) for p in complete], metric))


def _mean(parts: dict[str, Entry], metrics: list[str], main: str) -> Entry:
    """A mark that a system has in one language, it has overall."""
    records = [entry.record for entry in parts.values()]
    variants = [record.variant for record in records]
    record = replace(
        records[0],
        kind=max((record.kind for record in records), key=list(KINDS).index),
        seen_instances=sum(record.seen_instances for record in records),
        made_after_gold=any(record.made_after_gold for record in records),
        left_out=list(dict.fromkeys(step for record in records for step in record.left_out)),
        signature="",
        stage_seconds={},
    ).varied(
        fast=any(each.fast for each in variants),
        stand_in=any(each.stand_in for each in variants),
        precision=max(each.precision for each in variants),
        recorded=any(each.recorded for each in variants),
    )
    means = {name: fmean(entry.metrics[name] for entry in parts.values()) for name in metrics}
    return Entry(record, means | {name: entry.metrics[main] for name, entry in parts.items()})
