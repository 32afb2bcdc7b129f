"""Finding the MLflow store, and opening Lexboard's experiment in it."""

import json
import logging
import os
from pathlib import Path
from typing import Any

from lexboard.benchmark.metrics import HEADLINE
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.benchmark.tracking.content import metric_key
from lexboard.systems.engine.files import replacing

EXPERIMENT = "lexboard"
VIEW = "leaderboard"
LOCK = ".mlflow.lock"


def named_uri() -> str:
    """The store that the user has named, if any."""
    return os.environ.get("MLFLOW_TRACKING_URI", "")


def tracking_uri(results: ResultsFolder) -> str:
    """`MLFLOW_TRACKING_URI`, or else the SQLite file in the results folder."""
    return named_uri() or _sqlite_uri(results.mlflow_path)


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
    with FileLock(results.path / LOCK):
        if not (named_uri() or results.mlflow_path.exists()):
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
