"""Finding the sets of instances that a file is for, from its sentences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.datasets.matching import Matcher, Matching
from lexboard.benchmark.datasets.reading import Row
from lexboard.systems import InputError
from lexboard.systems.instances import sentence_key

_MAX_LISTED = 100


@dataclass(frozen=True)
class Pairing:
    """A file's rows, paired with the instances of each set that it is for."""

    matchings: list[tuple[Gold, Matching]]
    unknown: list[Row]

    def faults(self) -> Iterator[str]:
        """The missing, unknown and repeated rows, by line. This says nothing of answers."""
        for gold, matching in self.matchings:
            if missing := [example.line for example in matching.missing]:
                where = f"{_lines(missing)} of {gold.name}"
                yield f"Missing rows, which count as misses: {len(missing)} ({where})."
        if unknown := [row.line for row in self.unknown]:
            yield f"Unknown rows, which are left out: {len(unknown)} ({_lines(unknown)})."
        pairs = {(a.line, b.line) for _, matching in self.matchings for a, b in matching.repeated}
        if repeated := [f"{first} and {last}" for first, last in sorted(pairs)]:
            where = f"lines {_shortened(repeated)}"
            yield f"Repeated rows, of which the last counts: {len(repeated)} ({where})."


class Sets:
    """Sets of instances, indexed so that a row is compared only with those that may have it."""

    def __init__(self, golds: Sequence[Gold]) -> None:
        self.golds = golds
        self._matchers = [Matcher(gold.examples) for gold in golds]
        self._exact: defaultdict[str, set[int]] = defaultdict(set)
        for at, gold in enumerate(golds):
            for example in gold.examples:
                self._exact[example.sentence].add(at)

    @cached_property
    def _lenient(self) -> dict[str, set[int]]:
        index: defaultdict[str, set[int]] = defaultdict(set)
        for sentence, places in self._exact.items():
            index[sentence_key(sentence)] |= places
        return index

    def pair(self, rows: Sequence[Row]) -> Pairing:
        """A file is for a set if it has most of its instances, or rows that no such set has."""
        routed: defaultdict[int, list[Row]] = defaultdict(list)
        for row in rows:
            for at in self._places(row):
                routed[at].append(row)
        found = {at: self._matchers[at].match(own) for at, own in routed.items()}
        shares = {at: len(each.missing) / len(each.predictions) for at, each in found.items()}
        chosen, paired = set(), set[int]()
        for at in sorted(found, key=lambda at: (shares[at], at)):
            own = set(map(id, routed[at])) - set(map(id, found[at].unknown))
            if shares[at] < 0.5 or own - paired:
                chosen.add(at)
                paired |= own
        if not chosen:
            raise InputError(
                f"No row is an instance of {', '.join(gold.name for gold in self.golds)}. Line "
                f"{rows[0].line} was read as the sentence '{rows[0].sentence[:60]}' with the "
                f"target '{rows[0].target[:30]}'."
            )
        matchings = [(self.golds[at], found[at]) for at in sorted(chosen)]
        return Pairing(matchings, [row for row in rows if id(row) not in paired])

    def _places(self, row: Row) -> Iterable[int]:
        places = self._exact.get(row.sentence)
        places = places or self._lenient.get(sentence_key(row.sentence), set())
        return [at for at in places if self.golds[at].lang == row.lang] or places


def _lines(numbers: Sequence[int]) -> str:
    """Such as `lines 3, 8-20`."""
    runs = groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    texts = [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans]
    return f"line{'s' * (len(numbers) > 1)} {_shortened(texts)}"


def _shortened(texts: Sequence[str]) -> str:
    return ", ".join(texts[:_MAX_LISTED]) + " and more" * (len(texts) > _MAX_LISTED)
