"""Lexboard's own predictions on TSAR-2022's test sets, as the package ships them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.validation import from_json

FOLDER = Path(__file__).parent / "data/recorded"


@dataclass(frozen=True)
class Recording:
    """A run without its sentences."""

    record: Record
    #: By instance id, the words that are scored and then the pool's others.
    words: dict[str, list[list[str]]]

    def entry(self, gold: Gold) -> Entry:
        rows = [self.words[example.id] for example in gold.examples]
        kind = "builtin" if self.record.kind == "own" else self.record.kind
        record = replace(self.record, kind=kind).varied(recorded=True)
        return Entry.scored(record, gold, [row[0] for row in rows], [a + b for a, b in rows])


def recordings(lang: str) -> Iterator[Recording]:
    """One per system that has been run on a language's test set."""
    for file in sorted(FOLDER.glob(f"{lang}-*.jsonl")):
        record, *rows = map(json.loads, file.read_bytes().splitlines())
        yield Recording(from_json(Record, record), {key: lists for key, *lists in rows})
