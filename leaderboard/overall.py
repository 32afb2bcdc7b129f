"""The systems that have a score in every language of a split."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

from lexboard.benchmark.datasets.catalogue import LANGUAGES
from lexboard.benchmark.metrics import MAIN_METRIC, METRICS
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import KINDS, Record
from lexboard.benchmark.results.variant import Variant
from lexboard.leaderboard.boards import Board, ranked, shared_ranks

_RECORDED = Variant(recorded=True)


@dataclass(frozen=True)
class Overall:
    """Entries whose metrics are means over the languages, with each language's ACC@1 beside."""

    group: str
    id: str
    entries: list[Entry]

    @property
    def ranks(self) -> list[int | None]:
        return shared_ranks(self.entries, MAIN_METRIC)


def overall_views(boards: list[Board]) -> list[Overall]:
    groups: defaultdict[str, dict[str, Board]] = defaultdict(dict)
    for board in boards:
        if not board.gold.is_own:
            groups[board.group][board.gold.lang] = board
    views = [_overall(by_lang) for by_lang in groups.values() if len(by_lang) == len(LANGUAGES)]
    return [view for view in views if view.entries]


def _overall(boards: dict[str, Board]) -> Overall:
    systems: defaultdict[tuple[str, Variant], dict[str, Entry]] = defaultdict(dict)
    for lang, board in boards.items():
        # English has no stand-ins. Where a system ran with and without, the paper's models count.
        for entry in sorted(board.entries, key=lambda e: not e.record.variant.stand_in):
            record = entry.record
            variant = _RECORDED if record.variant.recorded else record.variant
            systems[record.system, replace(variant, stand_in=False)][lang] = entry
    # Where a recorded run gave way to the same run made here, that one stands for it.
    for (system, variant), parts in systems.items():
        for lang in boards.keys() - parts.keys() if variant == _RECORDED else ():
            if own := boards[lang].closest_to_default(system):
                parts[lang] = own
    entries = [_mean(parts) for parts in systems.values() if len(parts) == len(boards)]
    english = boards["en"]
    return Overall(english.group, english.id.replace("-en-", "-all-"), ranked(entries))


def _mean(parts: dict[str, Entry]) -> Entry:
    records: list[Record] = [entry.record for entry in parts.values()]
    # A system that was late in one language is late overall.
    kind = max((record.kind for record in records), key=list(KINDS).index)
    variants = [record.variant for record in records]
    variant = replace(
        variants[0],
        fast=any(each.fast for each in variants),
        stand_in=any(each.stand_in for each in variants),
        precision=max(each.precision for each in variants),
        recorded=any(each.recorded for each in variants),
    )
    seen = sum(record.seen_instances for record in records)
    means = {name: fmean(entry.metrics[name] for entry in parts.values()) for name in METRICS}
    by_language = {lang: entry.metrics[MAIN_METRIC] for lang, entry in parts.items()}
    return Entry(
        replace(records[0], variant=variant, kind=kind, seen_instances=seen), means | by_language
    )
