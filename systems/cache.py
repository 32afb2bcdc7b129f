"""Computed values by content key, with what each cost."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lexboard.systems.errors import LexboardError

_LOCK_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Entry:
    """A value, the seconds that each stage took to compute it, and the machines that did."""

    value: Any
    seconds: dict[str, float]
    hardware: list[str]
    #: Other costs, such as the tokens that were paid for.
    counts: dict[str, float] = field(default_factory=dict)


class Cache:
    """A SQLite file that several processes may share, or memory alone if there is no path."""

    def __init__(self, path: Path | None = None) -> None:
        try:
            self._database = sqlite3.connect(path or ":memory:", timeout=_LOCK_WAIT_SECONDS)
            self._database.execute("CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, entry)")
        except sqlite3.DatabaseError as error:
            raise LexboardError(
                f"Cannot open {path} ({error}). If it is damaged, delete it: stored runs stay."
            ) from error

    def get(self, keys: Iterable[str]) -> dict[str, Entry]:
        """The entries that exist for these keys."""
        query = "SELECT key, entry FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        with closing(self._database.execute(query, [json.dumps(list(keys))])) as rows:
            return {key: Entry(**json.loads(entry)) for key, entry in rows}

    def put(self, entries: Mapping[str, Entry]) -> None:
        """Store all of these entries, or none."""
        rows = [(key, json.dumps(vars(entry))) for key, entry in entries.items()]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    def close(self) -> None:
        self._database.close()
