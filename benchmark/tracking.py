"""Logging to MLflow: a parent run per invocation, and a child per system and language."""

import json
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from lexboard.benchmark.ledger import Ledger
from lexboard.benchmark.metrics import HEADLINE
from lexboard.benchmark.outcomes import Failure, Outcome, Success
from lexboard.benchmark.results import DEFAULT_FOLDER, ResultsFolder, StoredRun
from lexboard.benchmark.tracked import log_content, metric_key
from lexboard.systems import InputError
from lexboard.systems.files import replacing
from lexboard.systems.fingerprints import digest

EXPERIMENT = "lexboard"
VIEW = "leaderboard"

_LATE = "Logged later"
_LOCK = ".mlflow.lock"


def tracking_uri(results: ResultsFolder) -> str:
    """`MLFLOW_TRACKING_URI`, or else the SQLite file in the results folder."""
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(results.mlflow_path)


def _sqlite_uri(path: Path) -> str:
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def _create_database(path: Path) -> None:
    """MLflow makes its tables in steps, and cannot open a file in which they were cut short."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with replacing(path) as scratch:
        artifacts = path.with_name("mlartifacts").as_uri()
        SqlAlchemyStore(_sqlite_uri(scratch), artifacts).engine.dispose()


def open_experiment(results: ResultsFolder) -> tuple[Any, str]:
    """An MLflow client and the id of Lexboard's experiment, which is created if need be."""
    # MLflow's defaults wait minutes for a server that is down.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    from filelock import FileLock
    from mlflow import MlflowClient

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    uri = tracking_uri(results)
    with FileLock(results.path / _LOCK):
        if not (os.environ.get("MLFLOW_TRACKING_URI") or results.mlflow_path.exists()):
            _create_database(results.mlflow_path)
        client = MlflowClient(uri)
        if experiment := client.get_experiment_by_name(EXPERIMENT):
            if experiment.lifecycle_stage == "deleted":
                client.restore_experiment(experiment.experiment_id)
            return client, experiment.experiment_id
        artifacts = (results.path / "mlartifacts").as_uri() if uri.startswith("sqlite") else None
        tags = {
            # Without this tag the UI opens on its pages for tracing chat applications.
            "mlflow.experimentKind": "custom_model_development",
            f"mlflow.sharedViewState.{VIEW}": json.dumps(_saved_view()),
        }
        return client, client.create_experiment(EXPERIMENT, artifacts, tags)


def _saved_view() -> dict[str, object]:
    """The runs table with each system's latest run, best first, and the headline metrics."""
    metrics = [f"metrics.`{metric_key(name)}`" for name in (*HEADLINE, "seconds")]
    return {
        "searchFilter": "tags.latest = 'true'",
        "orderByKey": metrics[0],
        "orderByAsc": False,
        "selectedColumns": [*metrics, "params.`dataset`", "params.`split`", "params.`instances`"],
    }


class Tracker:
    """One invocation's runs, after any that earlier ones could not log. Each is logged once.

    If MLflow fails, `failure` says why, and the runs are left for a later invocation.
    """

    def __init__(self, results: ResultsFolder, name: str) -> None:
        self.failure: Failure | None = None
        self._results, self._name = results, name
        self._parent: str | None = None
        self._status = "FINISHED"

    def __enter__(self) -> Self:
        self._ledger = Ledger(self._results)
        # A damaged run is reported by whatever needs it, and must not hold up the others.
        with suppress(InputError):
            self.catch_up(self._ledger.owed())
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
        """Log those of these runs that the store lacks, under a parent of their own."""
        name, self._name = self._name, _LATE
        try:
            for run in runs:
                self._talk(self._log_success, Success(run, run.gold.score(run.words)))
        finally:
            self._name, self._parent = name, None

    def forget(self, run: StoredRun) -> None:
        """Move a stored run's MLflow runs, and their parents, to MLflow's deleted runs."""
        self._talk(self._forget, run)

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
            with FileLock(self._results.path / _LOCK):
                action(client, *arguments)
        except Exception as error:
            self.failure = Failure(
                "Logging to MLflow",
                f"{type(error).__name__}: {error}\nThe results are in {self._results.path}. "
                "The next run there logs them, as does `lexboard sync`.",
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

    def _forget(self, client: Any, run: StoredRun) -> None:
        for logged in self._find(client, "run_folder", _folder_tag(run)):
            client.delete_run(logged.info.run_id)
            parent = logged.data.tags["mlflow.parentRunId"]
            if not self._find(client, "`mlflow.parentRunId`", parent):
                client.delete_run(parent)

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
            elif logged.data.tags["run_folder"] == _folder_tag(run):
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
    if not (runs := results.runs()):
        raise InputError(f"There are no runs in {results.path}.")
    with Tracker(results, "") as tracker:
        tracker.catch_up(runs)
    return tracker.failure


def _folder_tag(run: StoredRun) -> str:
    return "/".join(run.folder.parts[-3:])


def _is_same(tags: dict[str, str], run: StoredRun) -> bool:
    created = run.record.created
    return (tags["run_folder"], tags.get("created", created)) == (_folder_tag(run), created)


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
        "run_folder": _folder_tag(run),
    }
