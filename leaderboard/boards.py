"""The entries that may be ranked together: those on one set of instances."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from lexboard.benchmark import DATASETS
from lexboard.benchmark.datasets.catalogue import LANGUAGES
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import MAIN_METRIC, OFFICIAL, floored
from lexboard.benchmark.published.official import PublishedResults
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import StoredRun, slug
from lexboard.systems import InputError


@dataclass(frozen=True)
class Board:
    """A set of instances and its entries, best first and with distinct names."""

    gold: Gold
    entries: list[Entry]

    @property
    def id(self) -> str:
        """A name for addresses and files. Two of a user's files may have one name."""
        return (
            f"{slug(self.gold.name)}-{self.gold.digest[:6]}" if self.gold.is_own else self.gold.name
        )

    @property
    def group(self) -> str:
        """What the languages of one split have in common, such as `TSAR-2022 test`."""
        gold = self.gold
        name = gold.dataset if gold.is_own else f"{DATASETS[gold.dataset].title} {gold.split}"
        return f"{name}, sample of {len(gold.examples)}" if gold.sampled_from else name

    @property
    def language(self) -> str:
        return LANGUAGES.get(self.gold.lang, self.gold.lang)

    @property
    def title(self) -> str:
        return f"{self.group}, {self.language}"

    @property
    def official(self) -> list[str]:
        """The official metrics that this set's answers support."""
        return self.gold.usable(OFFICIAL)

    @property
    def human_agreement(self) -> float | None:
        """The ACC@1 of one person's answer against the others', where there are vote counts."""
        shares = [
            sum(count for count in votes.values() if count > 1) / votes.total()
            for votes in self.gold.votes
            if votes.total() > 1
        ]
        return fmean(shares) if self.gold.has_votes and any(shares) else None

    def settings_tried(self, entry: Entry) -> int:
        """Under how many settings this entry's system was run on these instances."""
        if not entry.record.execution or entry.record.variant.recorded:
            return 0
        return len(self._settings[entry.record.system])

    @cached_property
    def _settings(self) -> dict[str, set[tuple[tuple[str, str], ...]]]:
        settings = defaultdict(set)
        for record in (entry.record for entry in self.entries if not entry.record.variant.recorded):
            settings[record.system].add(record.variant.changes)
        return settings

    def closest_to_default(self, system: str) -> Entry | None:
        """A system's run with no changed setting that departs least, at best one made here."""
        runs = [
            entry
            for entry in self.entries
            if entry.record.system == system
            and entry.record.execution
            and not entry.record.variant.changes
        ]

        def departure(entry: Entry) -> tuple[bool, bool, bool, str]:
            variant = entry.record.variant
            return variant.recorded, variant.stand_in, variant.fast, entry.name

        return min(runs, key=departure, default=None)

    def find(self, name: str) -> Entry | None:
        """The entry with this name, or else the only one of the system with this name."""
        matches = [entry for entry in self.entries if entry.name == name] or [
            entry for entry in self.entries if entry.record.system.casefold() == name.casefold()
        ]
        matches = [entry for entry in matches if not entry.record.variant.recorded] or matches
        if len(matches) > 1:
            names = ", ".join(f"'{entry.name}'" for entry in matches)
            raise InputError(f"'{name}' has several runs on {self.gold.name}. Name one: {names}.")
        return matches[0] if matches else None


def load_boards(
    runs: Sequence[StoredRun],
    published: PublishedResults | None,
    langs: Sequence[str] = tuple(LANGUAGES),
) -> list[Board]:
    """A board per set of instances, the newest run's first, and what is published in `langs`.

    A recorded run gives way to the same run made here.
    """
    runs = [run for run in reversed(runs) if run.gold.has_answers]
    golds = {run.gold.digest: run.gold for run in runs}
    entries: dict[str, list[Entry]] = {key: [] for key in golds}
    for gold, found in filter(None, map(published.on, langs)) if published else ():
        golds.setdefault(gold.digest, gold)
        own = {
            run.record.label
            for run in runs
            if run.gold.digest == gold.digest and run.record.execution
        }
        entries[gold.digest] = [e for e in found if e.record.label_as_run not in own]
    for run in sorted(runs, key=lambda run: run.record.is_submitted):
        gold = golds[run.gold.digest]
        ordered = replace(run, gold=gold)
        entries[gold.digest].append(Entry.scored(run.record, gold, ordered.words, ordered.pools))
    return [Board(gold, ranked(entries[key])) for key, gold in golds.items() if entries[key]]


def ranked(entries: Sequence[Entry], metric: str = MAIN_METRIC) -> list[Entry]:
    """Best first, ties in the order of MAP@3 and then of names, and unranked entries last.

    A repeated name gets a number.
    """
    named: dict[str, Entry] = {}
    for entry in entries:
        record, number = entry.record, 1
        while entry.name in named:
            number += 1
            entry = replace(entry, record=record.varied(number=number))
        named[entry.name] = entry
    return sorted(
        named.values(),
        key=lambda e: (
            not e.is_ranked,
            -published_score(e.metrics[metric]),
            -e.metrics["MAP@3"],
            e.name,
        ),
    )


def published_score(score: float) -> float:
    """Official scores are known to four decimals only, so ranks compare no more than that."""
    return float(floored(score))


def shared_ranks(entries: Sequence[Entry], metric: str) -> list[int | None]:
    """Each entry's rank, if it has one. Equal scores share the higher rank."""
    scores = {e: published_score(e.metrics[metric]) for e in entries if e.is_ranked}
    return [
        1 + sum(other > scores[entry] for other in scores.values()) if entry in scores else None
        for entry in entries
    ]
