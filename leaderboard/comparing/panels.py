"""The compared systems on one set of instances, and what the statistics say of them there."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.results.entry import Entry
from lexboard.leaderboard.analysis.slices import Slice
from lexboard.leaderboard.boards import ranked
from lexboard.leaderboard.standings import Standing, standings
from lexboard.leaderboard.tables.marks import BETTER, WORSE


@dataclass(frozen=True)
class Score:
    """One system's result on one metric, and how it stands against the baseline's."""

    standing: Standing
    value: float
    interval: tuple[float, float] | None
    #: This score less the baseline's. The baseline has none.
    difference: float | None = None
    #: Holm-corrected over the baseline's tests on this metric and these instances.
    p: float | None = None
    #: The instances on which this system scores more than the baseline, the same, and less.
    wins_ties_losses: tuple[int, int, int] | None = None

    @property
    def mark(self) -> str:
        """An arrow if the difference from the baseline is significant."""
        from lexboard.benchmark.statistics import ALPHA

        if self.p is None or self.p >= ALPHA or not self.difference:
            return ""
        return BETTER if self.difference > 0 else WORSE


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Entries that were scored on the same instances, by the names of their rows."""

    gold: Gold
    #: Its name in DataFrames and files.
    dataset: str
    entries: Mapping[str, Entry]
    #: The row that the others are tested against. It may have no entry here.
    baseline: str
    #: The dataset and the language in words and, if these are a slice's instances, its label.
    headings: tuple[str, ...]
    _scores: dict[str, dict[str, Score]] = field(default_factory=dict, init=False)

    @property
    def slice(self) -> str:
        return "".join(self.headings[2:])

    def scores(self, metric: str) -> dict[str, Score]:
        """Each row's score. There are none for a metric that these answers do not support."""
        if metric not in self._scores:
            entries = self.entries if self.gold.usable([metric]) else {}
            table = standings(self.gold, list(entries.values()), [metric])
            places = dict(zip(entries, table, strict=True))
            first = places.get(self.baseline)
            self._scores[metric] = {row: _score(s, first, metric) for row, s in places.items()}
        return self._scores[metric]

    def sliced(self, part: Slice) -> Self:
        """The entries that have predictions, on some of the instances."""
        gold = replace(self.gold, examples=tuple(self.gold.examples[at] for at in part.members))
        entries = {
            row: Entry.scored(
                entry.record,
                gold,
                [entry.predictions.words[at] for at in part.members],
                [entry.predictions.pools[at] for at in part.members],
            )
            for row, entry in self.entries.items()
            if entry.predictions
        }
        return replace(self, gold=gold, entries=entries, headings=(*self.headings[:2], part.label))


def _score(standing: Standing, baseline: Standing | None, metric: str) -> Score:
    entry = standing.entry
    score = Score(standing, entry.metrics[metric], standing.intervals.get(metric))
    if baseline is None or baseline is standing:
        return score
    first = baseline.entry
    score = replace(score, difference=score.value - first.metrics[metric])
    if not (entry.predictions and first.predictions and entry.name in baseline.p_values):
        return score
    gaps = (entry.predictions.column(metric) - first.predictions.column(metric)).round(9)
    counts = int((gaps > 0).sum()), int((gaps == 0).sum()), int((gaps < 0).sum())
    return replace(score, p=baseline.p_values[entry.name], wins_ties_losses=counts)


def distinct(entries: Sequence[Entry]) -> list[Entry]:
    """The entries in their order, with a number after any name that is repeated."""
    renamed = {id(entry.metrics): entry for entry in ranked(entries)}
    return [renamed[id(entry.metrics)] for entry in entries]


def row_names(sets: Sequence[Sequence[Entry]]) -> dict[Entry, str]:
    """The row of each entry in a table of several sets.

    A system's runs with the same settings share a row, although one language's may be `fast` or
    on a stand-in model. The row's name has what all of their names have.
    """

    def likeness(entry: Entry) -> Hashable:
        return entry.record.system, entry.record.variant.changes, entry.record.variant.number

    repeated = {key for own in sets for key, n in Counter(map(likeness, own)).items() if n > 1}
    rows = defaultdict(list)
    for entry in (entry for own in sets for entry in own):
        rows[entry.name if likeness(entry) in repeated else likeness(entry)].append(entry)
    return {entry: _shared_name(row) for row in rows.values() for entry in row}


def _shared_name(entries: list[Entry]) -> str:
    first, *others = (entry.record for entry in entries)
    parts = [part for part in first.variant.parts if all(part in o.variant.parts for o in others)]
    return f"{first.system} ({', '.join(parts)})" if parts else first.system
