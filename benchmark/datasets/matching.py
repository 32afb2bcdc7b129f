"""Pairing a prediction file's rows with the gold instances."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lexboard.benchmark.datasets.gold import Example
from lexboard.benchmark.datasets.reading import Row

_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


def _without_case_or_spacing(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(folded.translate(_PLAIN_PUNCTUATION).split())


def _letters_only(text: str) -> str:
    return re.sub(r"[\W_]", "", _without_case_or_spacing(text))


#: Strictest first: two English test rows differ by one quotation mark.
_SPELLINGS: tuple[Callable[[str], str], ...] = (str, _without_case_or_spacing, _letters_only)


@dataclass(frozen=True)
class Matching:
    """Each example's candidates, and the rows and examples that did not pair off one to one."""

    predictions: list[list[str]]
    missing: list[Example]
    unknown: list[Row]
    #: Each row that a later one overrides, with that later row.
    repeated: list[tuple[Row, Row]]


def match_rows(rows: Sequence[Row], examples: Sequence[Example]) -> Matching:
    """Match rows exactly, and only then leniently. Of two for one instance, the last counts."""
    found: defaultdict[int, list[Row]] = defaultdict(list)
    unknown = list(rows)
    for spelling in _SPELLINGS:
        if not unknown:
            break
        index = defaultdict(list)
        for position, example in enumerate(examples):
            index[spelling(example.sentence), spelling(example.target)].append(position)
        pending, unknown = unknown, []
        for row in pending:
            positions = index.get((spelling(row.sentence), spelling(row.target)), [])
            if len(positions) > 1:
                positions = [position for position in positions if position not in found]
            (found[positions[0]] if len(positions) == 1 else unknown).append(row)
    last = {position: max(rows) for position, rows in found.items()}
    return Matching(
        predictions=[last[i].words if i in last else [] for i in range(len(examples))],
        missing=[example for i, example in enumerate(examples) if i not in last],
        unknown=unknown,
        repeated=sorted(
            (r, last[i]) for i, rows in found.items() for r in rows if r is not last[i]
        ),
    )
