"""Checking what a system returns, and keeping it as plain data."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from lexboard.systems.errors import LexboardError
from lexboard.systems.instances import Candidate, Instance

#: Each candidate as `[word, sources, scores, offered]`.
PlainRow = list[list[Any]]


def to_candidates(row: PlainRow) -> list[Candidate]:
    return [Candidate(word, tuple(sources), *rest) for word, sources, *rest in row]


def to_words(row: PlainRow) -> list[tuple[str, bool]]:
    """A row without its scores, whose last digits vary from one run to the next."""
    return [(word, offered) for word, *_, offered in row]


def checked(rows: object, instances: Sequence[Instance]) -> list[PlainRow]:
    """What `predict` returned, as plain data, if it keeps the contract."""
    listed = _listed(rows, "a list of rows")
    if len(listed) != len(instances):
        raise LexboardError(
            f"predict() returned {len(listed)} rows for {len(instances)} instances."
        )
    return [
        [
            _plain(candidate, instance)
            for candidate in _listed(row, f"a list of substitutes for '{instance.target}'")
        ]
        for row, instance in zip(listed, instances, strict=True)
    ]


def _listed(value: object, expected: str) -> list[object]:
    if isinstance(value, str | bytes | Set | Mapping) or not isinstance(value, Iterable):
        raise LexboardError(f"predict() must return {expected}, not {type(value).__name__}.")
    return list(value)


def _plain(candidate: object, instance: Instance) -> list[Any]:
    if isinstance(candidate, str):
        candidate = Candidate(candidate)
    if not (isinstance(candidate, Candidate) and isinstance(candidate.word, str)):
        raise LexboardError(
            f"predict() must return strings or Candidate objects, "
            f"but gave {candidate!r} for '{instance.target}'."
        )
    sources = [candidate.sources] if isinstance(candidate.sources, str) else candidate.sources
    scores = {str(name): float(score) for name, score in candidate.scores.items()}
    if re.search(r"[\ud800-\udfff]", candidate.word):
        raise LexboardError(f"predict() gave {candidate.word!r}, which is not valid Unicode.")
    word = unicodedata.normalize("NFC", re.sub(r"[\t\r\n]+", " ", candidate.word)).strip()
    return [word, list(map(str, sources)), scores, bool(candidate.offered)]
