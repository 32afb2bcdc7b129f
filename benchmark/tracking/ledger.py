"""Which stored runs an MLflow store has, and what it is still owed."""

from pathlib import Path

from lexboard.benchmark.results.folder import ResultsFolder, StoredRun
from lexboard.systems.engine.files import write_text
from lexboard.systems.engine.fingerprints import digest


class Ledger:
    """A note beside each run, per store: empty while the run is owed, and then its time stamp.

    A run is owed only to the store that it was meant for, so naming another one sends it nothing.
    """

    def __init__(self, results: ResultsFolder, uri: str) -> None:
        """With no `uri`, the store is the folder's own."""
        self._results = results
        self._name = f".mlflow-{digest(uri.rstrip('/'))[:12] if uri else 'local'}"
        self._removals = results.path / f"{self._name}-removed"
        if not uri and not results.mlflow_path.exists():
            for note in self._notes():
                write_text(note, "")

    def has_logged(self, run: StoredRun) -> bool:
        note = run.folder / self._name
        return note.exists() and note.read_bytes() == run.record.created.encode()

    def owe(self, run: StoredRun) -> None:
        write_text(run.folder / self._name, "")

    def settle(self, run: StoredRun) -> None:
        write_text(run.folder / self._name, run.record.created)

    def owed(self) -> list[StoredRun]:
        folders = {note.parent for note in self._notes() if not note.stat().st_size}
        return [run for run in self._results.runs() if run.folder in folders] if folders else []

    def owe_removal(self, run: StoredRun) -> None:
        write_text(self._removals / digest(run.place), run.place)

    def settle_removal(self, place: str) -> None:
        (self._removals / digest(place)).unlink(missing_ok=True)

    def owed_removals(self) -> list[str]:
        """The places of removed runs that the store may still show."""
        return [note.read_text() for note in self._removals.glob("[!.]*")]

    def _notes(self) -> list[Path]:
        return list(self._results.path.glob(f"runs/*/*/{self._name}"))
