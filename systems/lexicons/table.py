"""A lexicon as a table on disk."""

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lexboard.systems.engine.files import replacing
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.resources import Resource, cache_folder, is_as_sealed, seal
from lexboard.systems.engine.sources import code_digest

NLTK_DATA = (
    "https://raw.githubusercontent.com/nltk/nltk_data/"
    "5db857e6f7df11eabb5e5665836db9ec8df07e28/packages"
)


def nltk_package(folder: str, name: str, hash: str) -> Resource:
    """A resource as NLTK's data repository distributes it."""
    return Resource(name, f"{NLTK_DATA}/{folder}/{name}.zip", hash, folder_in_zip=name)


def path_of(source: Resource | Path) -> Path:
    """Where a lexicon is, once it has been downloaded if need be."""
    return source.fetch() if isinstance(source, Resource) else source


@dataclass(frozen=True)
class Lexicon(ABC):
    """Entries that are parsed once per source and parser, and then read from SQLite by key."""

    @abstractmethod
    def parse(self) -> Mapping[str, Any]:
        """Every entry, as plain JSON data."""

    def __post_init__(self) -> None:
        self._table  # noqa: B018 (opened now, so that the time counts as loading)

    @cached_property
    def _table(self) -> sqlite3.Connection:
        name = f"{type(self).__name__.lower()}-{digest(code_digest(type(self)), self)}.sqlite"
        path = cache_folder() / "lexicons" / name
        if not (path.exists() and is_as_sealed(path)):
            rows = sorted((key, json.dumps(value)) for key, value in self.parse().items())
            with replacing(path) as scratch:
                with closing(sqlite3.connect(scratch)) as table, table:
                    table.execute("PRAGMA journal_mode = OFF")
                    table.execute("CREATE TABLE entries (key PRIMARY KEY, value) WITHOUT ROWID")
                    table.executemany("INSERT INTO entries VALUES (?, ?)", rows)
                seal(path, scratch)
        return sqlite3.connect(path, check_same_thread=False)

    def entries(self, key: str) -> list[Any]:
        """The list that is stored under a key, or an empty one."""
        row = self._table.execute("SELECT value FROM entries WHERE key = ?", [key]).fetchone()
        return list(json.loads(row[0])) if row else []
