"""The entries that may be ranked together: those on one set of instances."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean

from lexboard.benchmark.datasets import DATASETS, Gold
from lexboard.benchmark.metrics import MAIN_METRIC, OFFICIAL, floored
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import slug
from lexboard.systems import InputError
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.languages import language


@dataclass(frozen=True)
class Board:
    """A set of instances and its entries, best first and with distinct names."""

    gold: Gold
    entries: list[Entry]
    #: The metric that ranks.
    metric: str = MAIN_METRIC
    #: The day on which the answers were last corrected, if they were.
    gold_changed: str = ""
    #: Counts the datasets that have one name but different instances.
    number: int = 1
    #: The shared task's own ranks, by name.
    official_ranks: Mapping[str, int] = field(default_factory=dict)
    #: Whether nothing but scores may be told of the gold.
    is_hidden: bool = False

    @property
    def id(self) -> str:
        """A name for addresses and files, which a correction of the gold leaves as it is."""
        name = self.gold.name
        mark = f"-{digest(name)[:6]}" if self.gold.is_own or slug(name) != name else ""
        return slug(name) + mark + f"-set{self.number}" * (self.number > 1)

    @property
    def group(self) -> str:
        """What the languages of one split have in common, such as `TSAR-2022 test`."""
        gold = self.gold
        name = f"{gold.title or gold.dataset} {gold.split}".strip()
        name += f" ({self.number})" * (self.number > 1)
        return f"{name}, sample of {len(gold.examples)}" if gold.sampled_from else name

    @property
    def language(self) -> str:
        return language(self.gold.lang).name

    @property
    def title(self) -> str:
        return f"{self.group}, {self.language}"

    @property
    def official(self) -> list[str]:
        """The official metrics that this set's answers support."""
        return self.gold.usable(OFFICIAL)

    @property
    def main_metrics(self) -> list[str]:
        """The metric that ranks, and then the other official ones."""
        return list(dict.fromkeys([self.metric, *self.official]))

    @property
    def is_model_labelled(self) -> bool:
        spec = DATASETS.get(self.gold.dataset)
        return bool(spec and spec.is_model_labelled and not self.gold.is_own)

    @property
    def human_agreement(self) -> float | None:
        """The ACC@1 of one person's answer against the others', where there are vote counts."""
        if self.is_hidden or self.is_model_labelled:
            return None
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
        """The entry with this name, or else the only one that it is short for."""
        matches = (
            [entry for entry in self.entries if entry.name == name]
            or [
                entry for entry in self.entries if entry.record.system.casefold() == name.casefold()
            ]
            or [entry for entry in self.entries if entry.record.label_without_hidden == name]
        )
        matches = [entry for entry in matches if not entry.record.variant.recorded] or matches
        if len(matches) > 1:
            names = ", ".join(f"'{entry.name}'" for entry in matches)
            raise InputError(f"'{name}' has several runs on {self.gold.name}. Name one: {names}.")
        return matches[0] if matches else None


def is_stored(entry: Entry) -> bool:
    """Whether it comes from a results folder, and not with Lexboard."""
    return bool(entry.record.created) and not entry.record.variant.recorded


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
