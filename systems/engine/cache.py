"""Computed values by content key, with what each cost."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any, Protocol, TypeVar

from lexboard.systems.errors import LexboardError

_LOCK_WAIT_SECONDS = 120
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PUT = "INSERT OR REPLACE INTO entries VALUES (?, ?)"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cached:
    """A value, the wall time that each stage took to compute it, and the machines that did."""

    value: Any
    seconds: dict[str, float]
    hardware: list[str]
    #: Other costs, such as the tokens that were paid for.
    counts: dict[str, float] = field(default_factory=dict)
    #: Of all the stages together.
    processor_seconds: float = 0.0


class Store(Protocol):
    """A cache, here or on another machine."""

    def get(self, keys: Iterable[str]) -> dict[str, Cached]:
        """The entries that exist, undamaged, for these keys."""

    def put(self, entries: Mapping[str, Cached]) -> None:
        """Store all of these entries, or none."""


class Cache(Store):
    """A SQLite file that several processes may share, or a temporary one if there is no path.

    What is damaged counts as missing, and so is computed again.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._lock = path, RLock()
        self._database = self._connect()

    def get(self, keys: Iterable[str]) -> dict[str, Cached]:
        query = """SELECT key, CAST(entry AS BLOB) FROM entries
            WHERE key IN (SELECT value FROM json_each(?))"""
        wanted = json.dumps(list(keys))
        rows = self._transaction(lambda database: database.execute(query, [wanted]).fetchall())
        return {key: entry for key, stored in rows if (entry := _decoded(key, stored))}

    def put(self, entries: Mapping[str, Cached]) -> None:
        if rows := [(key, _encoded(key, entry)) for key, entry in entries.items()]:
            self._transaction(lambda database: database.executemany(_PUT, rows))

    def clear(self) -> None:
        self._transaction(lambda database: database.execute("DELETE FROM entries"))

    def close(self) -> None:
        self._database.close()

    def _connect(self) -> sqlite3.Connection:
        try:
            return sqlite3.connect(self._path or "", _LOCK_WAIT_SECONDS, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _transaction(
        self, work: Callable[[sqlite3.Connection], Result], may_rebuild: bool = True
    ) -> Result:
        try:
            with self._lock, self._database as database:
                database.execute("CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, entry)")
                return work(database)
        except sqlite3.Error as error:
            if not (self._path and may_rebuild and error.sqlite_errorcode & 0xFF in _DAMAGE):
                raise self._unusable(error) from error
        self._rebuild(self._path)
        return self._transaction(work, may_rebuild=False)

    def _rebuild(self, path: Path) -> None:
        """Set the file aside, and start a new one with the rows that can still be read."""
        self.close()
        damaged = path.replace(path.with_suffix(".damaged"))
        self._database = self._connect()
        self._transaction(lambda new: new.executemany(_PUT, _readable(damaged)), may_rebuild=False)

    def _unusable(self, error: sqlite3.Error) -> LexboardError:
        return LexboardError(
            f"Cannot use the cache {self._path or 'in the temporary folder'}: {error}. If the disk "
            "is full, free some space and run this again: it resumes."
        )


class RenewedCache(Cache):
    """Knows only what it has been given itself, which replaces what the file held."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._renewed: set[str] = set()

    def get(self, keys: Iterable[str]) -> dict[str, Cached]:
        return super().get(self._renewed.intersection(keys))

    def put(self, entries: Mapping[str, Cached]) -> None:
        super().put(entries)
        self._renewed.update(entries)


def _encoded(key: str, entry: Cached) -> bytes:
    """zlib keeps checksums of the text and of its dictionary, so damage to the key shows too."""
    packer = zlib.compressobj(1, zdict=key.encode())
    return packer.compress(json.dumps(vars(entry)).encode()) + packer.flush()


def _decoded(key: str, stored: bytes) -> Cached | None:
    with suppress(zlib.error, ValueError, TypeError):
        unpacker = zlib.decompressobj(zdict=str(key).encode())
        text = unpacker.decompress(stored)
        return Cached(**json.loads(text)) if unpacker.eof else None
    return None


def _readable(path: Path) -> Iterator[tuple[str, bytes]]:
    """The rows before the first damage and after the last."""
    with closing(sqlite3.connect(path)) as database:
        for order in ("ASC", "DESC"):
            with suppress(sqlite3.Error):
                # With this, SQLite also reads a file that is shorter than its header says.
                database.execute("PRAGMA writable_schema = ON")
                yield from database.execute(f"SELECT * FROM entries ORDER BY rowid {order}")
