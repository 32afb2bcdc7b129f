"""Logging to MLflow: a parent run per invocation, and a child per system and language."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder, StoredRun
from lexboard.benchmark.results.outcomes import Failure, Outcome, Success
from lexboard.benchmark.tracking.content import log_content
from lexboard.benchmark.tracking.ledger import Ledger
from lexboard.benchmark.tracking.store import LOCK, named_uri, open_experiment
from lexboard.systems import InputError
from lexboard.systems.engine.fingerprints import digest

_LATE = "Logged later"


class Tracker:
    """One invocation's runs, after any that earlier ones could not log. Each is logged once.

    If MLflow fails, `failure` says why, and the runs are left for a later invocation.
    """

    def __init__(self, results: ResultsFolder, name: str) -> None:
        self.failure: Failure | None = None
        self._results, self._name = results, name
        self._parent: str | None = None
        self._status = "FINISHED"
        self._ledger = Ledger(results, named_uri())

    def __enter__(self) -> Self:
        late = Tracker(self._results, _LATE)
        for place in self._ledger.owed_removals():
            late._talk(late._forget, place)
        # A damaged run is reported by whatever needs it, and must not hold up the others.
        with suppress(InputError):
            late.catch_up(self._ledger.owed())
        self.failure = late.failure
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _error: object, _trace: TracebackType | None
    ) -> None:
        self._status = "KILLED" if kind else self._status
        if self._parent:
            self._talk(self._end_parent)

    def log(self, outcome: Outcome) -> None:
        """Add a job as a child run, unless the store has it already."""
        if isinstance(outcome, Failure):
            if not outcome.is_excused:
                self._status = "FAILED"
                self._talk(self._log_failure, outcome)
        elif not self._ledger.has_logged(outcome.run):
            with suppress(OSError):
                self._ledger.owe(outcome.run)
            self._talk(self._log_success, outcome)

    def catch_up(self, runs: Sequence[StoredRun]) -> None:
        """Log those of these runs that the store lacks, whatever the ledger says."""
        for run in runs:
            self._talk(self._log_success, Success(run, run.gold.score(run.words)))

    def forget(self, run: StoredRun) -> None:
        """Move a stored run's MLflow runs, and their parents, to MLflow's deleted runs."""
        self._ledger.owe_removal(run)
        self._talk(self._forget, run.place)

    @cached_property
    def _store(self) -> tuple[Any, str]:
        return open_experiment(self._results)

    def _talk(self, action: Callable[..., None], *arguments: object) -> None:
        """Do something to the store, unless it has failed, and one process at a time."""
        from filelock import FileLock

        if self.failure:
            return
        try:
            client, _ = self._store
            with FileLock(self._results.path / LOCK):
                action(client, *arguments)
        except Exception as error:
            reason = str(error).partition("\n")[0]
            self.failure = Failure(
                "Logging to MLflow",
                f"{type(error).__name__}: {reason}\nThe results are in {self._results.path}. "
                "The next run there brings MLflow up to date, as does `lexboard sync`.",
            )

    def _find(self, client: Any, tag: str, value: str) -> list[Any]:
        return list(client.search_runs([self._store[1]], f"tags.{tag} = '{value}'"))

    def _create(self, client: Any, name: str, tags: dict[str, str]) -> str:
        def create(name: str, tags: dict[str, str]) -> str:
            tags = {"mlflow.source.name": "lexboard", **tags}
            return str(client.create_run(self._store[1], tags=tags, run_name=name).info.run_id)

        self._parent = self._parent or create(self._name, {})
        # Ended now and again later, so that a killed command leaves no parent running.
        self._end_parent(client)
        return create(name, tags | {"mlflow.parentRunId": self._parent})

    def _end_parent(self, client: Any) -> None:
        client.set_terminated(self._parent, self._status)

    def _forget(self, client: Any, place: str) -> None:
        for logged in self._find(client, "run_folder", place):
            client.delete_run(logged.info.run_id)
            parent = logged.data.tags["mlflow.parentRunId"]
            if not self._find(client, "`mlflow.parentRunId`", parent):
                client.delete_run(parent)
        self._ledger.settle_removal(place)

    def _log_failure(self, client: Any, failure: Failure) -> None:
        run_id = self._create(client, failure.name, {"mlflow.note.content": failure.reason})
        client.set_terminated(run_id, "FAILED")

    def _log_success(self, client: Any, success: Success) -> None:
        run = success.run
        record, row = run.record, digest(run.gold.digest, run.record.label, run.record.is_submitted)
        whole = []
        for logged in self._find(client, "row", row):
            if logged.info.status == "FINISHED":
                whole.append(logged)
            elif logged.data.tags["run_folder"] == run.place:
                client.delete_run(logged.info.run_id)  # Its logging was cut short.
        if not any(_is_same(logged.data.tags, run) for logged in whole):
            is_latest = all(each.data.tags.get("created", "") < record.created for each in whole)
            run_id = self._create(
                client, f"{record.label} {run.gold.lang}", _tags(run, row, is_latest)
            )
            log_content(client, run_id, success)
            for earlier in whole if is_latest else ():
                if earlier.data.tags["latest"] == "true":
                    client.set_tag(earlier.info.run_id, "latest", "false")
            client.set_terminated(run_id)
        self._ledger.settle(run)


def sync(out: Path | str = DEFAULT_FOLDER) -> Failure | None:
    """Log every stored run that the MLflow store lacks. Returns what went wrong, if anything."""
    results = ResultsFolder(out)
    if not (results.path / "runs").is_dir():
        raise InputError(f"There are no runs in {results.path}.")
    with Tracker(results, _LATE) as tracker:
        tracker.catch_up(results.runs())
    return tracker.failure


def _is_same(tags: dict[str, str], run: StoredRun) -> bool:
    created = run.record.created
    return (tags["run_folder"], tags.get("created", created)) == (run.place, created)


def _tags(run: StoredRun, row: str, is_latest: bool) -> dict[str, str]:
    record = run.record
    return {
        "mlflow.note.content": record.description,
        "system": record.system,
        "lang": run.gold.lang,
        "hardware": record.hardware,
        "signature": record.signature,
        "created": record.created,
        "row": row,
        "latest": str(is_latest).lower(),
        "run_folder": run.place,
    }
