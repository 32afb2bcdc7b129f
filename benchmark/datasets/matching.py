"""Pairing the rows of predictions with the gold instances."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from lexboard.benchmark.datasets.examples import Example
from lexboard.benchmark.datasets.reading import Row

_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")

Spelling = Callable[[str], str]
Pair = tuple[str, str]


def _without_case_or_spacing(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(folded.translate(_PLAIN_PUNCTUATION).split())


def _letters_only(text: str) -> str:
    return re.sub(r"[\W_]", "", _without_case_or_spacing(text))


#: Strictest first: two English test rows differ by one quotation mark.
_SPELLINGS: tuple[Spelling, ...] = (str, _without_case_or_spacing, _letters_only)


@dataclass(frozen=True)
class Matching:
    """Each example's candidates, and the rows and examples that did not pair off one to one."""

    predictions: list[list[str]]
    missing: list[Example]
    unknown: list[Row]
    #: Each row that a later one overrides, with that later row.
    repeated: list[tuple[Row, Row]]


class Matcher:
    """Matches any number of files with one set of examples."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        #: The places of the examples with one sentence and target: one for each occurrence.
        self._places: defaultdict[Pair, list[int]] = defaultdict(list)
        for place, example in enumerate(examples):
            self._places[example.sentence, example.target].append(place)
        self._index = cache(partial(_index, examples))

    def match(self, rows: Sequence[Row]) -> Matching:
        """Match rows exactly, and only then leniently. Of two for one instance, the last counts."""
        found: defaultdict[int, list[Row]] = defaultdict(list)
        unknown = list(rows)
        for spelling in _SPELLINGS:
            pending, unknown = unknown, []
            for row in pending:
                pairs = self._index(spelling).get(
                    (spelling(row.sentence), spelling(row.target)), {}
                )
                groups = [self._places[pair] for pair in pairs]
                if len(groups) > 1:
                    groups = [group for group in groups if not all(p in found for p in group)]
                if len(groups) == 1:
                    found[self._occurrence(row, groups[0], found)].append(row)
                else:
                    unknown.append(row)
        last = {place: max(own, key=lambda row: row.line) for place, own in found.items()}
        overridden = ((r, last[i]) for i, own in found.items() for r in own if r is not last[i])
        return Matching(
            predictions=[last[i].words if i in last else [] for i in range(len(self._examples))],
            missing=[example for i, example in enumerate(self._examples) if i not in last],
            unknown=unknown,
            repeated=sorted(overridden, key=lambda pair: pair[0].line),
        )

    def _occurrence(self, row: Row, places: list[int], found: dict[int, list[Row]]) -> int:
        """The one at the row's position or, if it gives none, the next in the gold's order."""
        if not (hint := row.hint):
            return next((place for place in places if place not in found), places[-1])
        starts = {place: (self._examples[place].span or (0,))[0] for place in places}
        return min(places, key=lambda place: abs(starts[place] - hint.start))


def _index(examples: Sequence[Example], spelling: Spelling) -> dict[Pair, dict[Pair, None]]:
    index: defaultdict[Pair, dict[Pair, None]] = defaultdict(dict)
    for example in examples:
        pair = example.sentence, example.target
        # A system sees the target as the sentence has it, and may well write that.
        for target in (example.target, *[example.instance.target] * (spelling is not str)):
            index[spelling(example.sentence), spelling(target)][pair] = None
    return index


def match_rows(rows: Sequence[Row], examples: Sequence[Example]) -> Matching:
    return Matcher(examples).match(rows)
