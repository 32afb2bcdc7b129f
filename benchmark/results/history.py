"""Which gold a results folder used when, and which other folders it is merged with."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from os.path import relpath
from pathlib import Path
from typing import Literal

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.benchmark.results.validation import from_json
from lexboard.systems import InputError
from lexboard.systems.engine.files import write_text

#: The share of a set's instances that a correction may add, drop or reword.
_CORRECTED_SHARE = 0.02


def is_same_set(one: Gold, other: Gold) -> bool:
    """Whether one is a correction of the other: they have one name, and nearly all instances."""
    if one.name != other.name or one.digest == other.digest:
        return one.name == other.name
    ours, theirs = ({example.id for example in gold.examples} for gold in (one, other))
    return len(ours ^ theirs) <= _CORRECTED_SHARE * len(ours | theirs)


@dataclass(frozen=True)
class Use:
    """A time at which something was scored against a gold."""

    gold: Gold
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat())


@dataclass(frozen=True)
class CurrentGold:
    """The answers that were used last for a set of instances."""

    gold: Gold
    #: The digests of these answers and of all earlier ones.
    digests: frozenset[str]
    #: The day on which they took the place of others, if they did.
    changed: str
    #: Counts the sets that have one name but different instances.
    number: int


def current_golds(uses: Iterable[Use]) -> list[CurrentGold]:
    """One per set of instances, in the order of their first use."""
    sets: list[list[Use]] = []
    for use in sorted((use for use in uses if use.gold.has_answers), key=lambda use: use.time):
        if same := next((own for own in sets if is_same_set(own[-1].gold, use.gold)), None):
            same.append(use)
        else:
            sets.append([use])
    current, namesakes = [], Counter[str]()
    for own in sets:
        name = own[-1].gold.name
        namesakes[name] += 1
        days = [new.time[:10] for old, new in pairwise(own) if new.gold.digest != old.gold.digest]
        digests = frozenset(use.gold.digest for use in own)
        current.append(CurrentGold(own[-1].gold, digests, max(days, default=""), namesakes[name]))
    return current


@dataclass
class _Stored:
    format: Literal[1]
    #: Each use's time, and its gold's digest.
    uses: list[tuple[str, str]] = field(default_factory=list)
    #: Relative to the results folder.
    merged: list[str] = field(default_factory=list)


class History:
    """Reads and writes a results folder's `lexboard-history.json`."""

    def __init__(self, results: ResultsFolder) -> None:
        self._results = results
        self._path = results.path / "lexboard-history.json"

    def uses(self) -> list[Use]:
        stored_gold = cache(self._results.stored_gold)
        return [Use(gold, time) for time, key in self._read().uses if (gold := stored_gold(key))]

    def note_use(self, gold: Gold) -> None:
        """Make a stored gold the one that all runs on its instances are scored against."""
        with self._editing() as stored:
            stored.uses.append((Use(gold).time, gold.digest))

    def merged(self) -> list[Path]:
        return [(self._results.path / path).resolve() for path in self._read().merged]

    def note_merged(self, folders: Sequence[Path | str]) -> None:
        with self._editing() as stored:
            stored.merged = [relpath(ResultsFolder(f).path, self._results.path) for f in folders]

    def _read(self) -> _Stored:
        try:
            return from_json(_Stored, json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return _Stored(format=1)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot read {self._path}. It is damaged, from a newer Lexboard, or not "
                "Lexboard's. Restore it, or move it away."
            ) from error

    @contextmanager
    def _editing(self) -> Iterator[_Stored]:
        from filelock import FileLock

        with FileLock(self._results.path / ".history.lock"):
            stored = self._read()
            yield stored
            write_text(self._path, json.dumps(asdict(stored)) + "\n")
