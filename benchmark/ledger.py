"""Which stored runs an MLflow store has, and which it is still owed."""

import os
from pathlib import Path

from lexboard.benchmark.results import ResultsFolder, StoredRun
from lexboard.systems.files import write_text
from lexboard.systems.fingerprints import digest


class Ledger:
    """A note beside each run, per store: empty while the run is owed, and then its time stamp.

    A run is owed only to the store that it was meant for, so naming another one sends it nothing.
    """

    def __init__(self, results: ResultsFolder) -> None:
        self._results = results
        uri = os.environ.get("MLFLOW_TRACKING_URI", "").rstrip("/")
        self._name = f".mlflow-{digest(uri)[:12] if uri else 'local'}"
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

    def _notes(self) -> list[Path]:
        return list(self._results.path.glob(f"runs/*/*/{self._name}"))
