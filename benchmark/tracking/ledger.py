"""Which runs a results folder has meant for an MLflow store."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple, Self

from lexboard.benchmark.results.folder import StoredRun
from lexboard.benchmark.tracking.store import Store
from lexboard.systems.engine.files import write_text

_FORMAT = 1


class Key(NamedTuple):
    """Names a stored run among those of every results folder."""

    place: str
    created: str

    @classmethod
    def of(cls, run: StoredRun) -> Self:
        return cls(run.place, run.record.created)


Notes = dict[Key, Literal["owed", "logged", "removed"]]


class Ledger:
    """What comparing a folder with a store cannot tell: which runs may go there, and went there.

    It also spares the comparison, and so the import of MLflow, when nothing has changed.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.results.path / "runs" / ".mlflow.json"

    def read(self) -> Notes:
        return self._read_all()[self._store.id]

    def update(self, notes: Notes, dropped: Iterable[Key] = ()) -> None:
        with self._changing() as stores:
            stores[self._store.id] |= notes
            for key in dropped:
                del stores[self._store.id][key]

    def note_removal(self, run: StoredRun) -> None:
        """Every store is to lose this run, and the earlier ones whose place it took."""
        with self._changing() as stores:
            stores[self._store.id][Key.of(run)] = "removed"
            for notes in stores.values():
                for key in [key for key in notes if key.place == run.place]:
                    notes[key] = "removed"

    @contextmanager
    def _changing(self) -> Iterator[defaultdict[str, Notes]]:
        with self._store.lock():
            yield (stores := self._read_all())
            rows = {name: [[*k, v] for k, v in notes.items()] for name, notes in stores.items()}
            write_text(self._path, json.dumps({"format": _FORMAT, "stores": rows}))

    def _read_all(self) -> defaultdict[str, Notes]:
        if not self._path.exists():
            return self._from_notes_beside_runs()
        stores: defaultdict[str, Notes] = defaultdict(dict)
        # With a damaged ledger nothing is sent or deleted unasked, and `sync` writes a new one.
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            for name, rows in json.loads(self._path.read_bytes())["stores"].items():
                stores[name] = {Key(place, created): state for place, created, state in rows}
        return stores

    def _from_notes_beside_runs(self) -> defaultdict[str, Notes]:
        """A folder of format 1 has a file for each run and store, and one for each owed removal."""
        folder = self._store.results.path
        stores: defaultdict[str, Notes] = defaultdict(dict)
        for note in folder.glob("runs/*/*/.mlflow-*"):
            with suppress(OSError, ValueError, KeyError):
                created = json.loads(note.with_name("run.json").read_bytes())["created"]
                place = note.parent.relative_to(folder).as_posix()
                stores[note.name.split("-")[1]][Key(place, created)] = "owed"
        for note in folder.glob(".mlflow-*-removed/[!.]*"):
            stores[note.parent.name.split("-")[1]][Key(note.read_text(), "")] = "removed"
        return stores
