"""Logging to MLflow: a parent run per invocation, and a child per system and language."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any, Self

from lexboard.benchmark.metrics import HEADLINE
from lexboard.benchmark.outcomes import Failure, Outcome, Success
from lexboard.benchmark.results import ResultsFolder, StoredRun
from lexboard.systems.fingerprints import digest

EXPERIMENT = "lexboard"
VIEW = "leaderboard"


def tracking_uri(results: ResultsFolder) -> str:
    """`MLFLOW_TRACKING_URI`, or else the SQLite file in the results folder."""
    path = results.mlflow_path.as_posix().replace("%", "%25").replace("?", "%3F")
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{path}"


def metric_key(name: str) -> str:
    """MLflow refuses `@`, so `ACC@1@Top1` is `ACC_1_Top1` there."""
    return name.replace("@", "_")


def open_experiment(results: ResultsFolder) -> tuple[Any, str]:
    """An MLflow client and the id of Lexboard's experiment, which is created if need be."""
    # MLflow's defaults wait minutes for a server that is down.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    from filelock import FileLock
    from mlflow import MlflowClient

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    uri = tracking_uri(results)
    with FileLock(results.path / ".mlflow.lock"):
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
    """One invocation's runs. If MLflow fails, logging stops and `failure` says why."""

    def __init__(self, results: ResultsFolder, name: str) -> None:
        self.failure: Failure | None = None
        self._results, self._name = results, name
        self._parent: str | None = None
        self._has_failed_job = False

    def __enter__(self) -> Self:
        with self._guarded():
            self._client, self._experiment = open_experiment(self._results)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _error: object, _trace: TracebackType | None
    ) -> None:
        if self._parent and not self.failure:
            status = "KILLED" if kind else "FAILED" if self._has_failed_job else "FINISHED"
            with self._guarded():
                self._client.set_terminated(self._parent, status)

    def log(self, outcome: Outcome) -> None:
        """Add a job as a child run."""
        if self.failure:
            return
        with self._guarded():
            self._parent = self._parent or self._create(self._name, {})
            if isinstance(outcome, Success):
                self._log_success(outcome)
            elif not outcome.is_excused:
                self._has_failed_job = True
                run_id = self._create(outcome.name, {"mlflow.note.content": outcome.reason})
                self._client.set_terminated(run_id, "FAILED")

    def forget(self, run: StoredRun) -> None:
        """Move a stored run's MLflow runs, and their parents, to MLflow's deleted runs."""
        if self.failure:
            return
        with self._guarded():
            query = f"tags.run_folder = '{_folder_tag(run)}'"
            for logged in self._client.search_runs([self._experiment], query):
                self._client.delete_run(logged.info.run_id)
                self._client.delete_run(logged.data.tags["mlflow.parentRunId"])

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reason = f"{type(error).__name__}: {error}\nThe results are in {self._results.path}."
            self.failure = Failure("Logging to MLflow", reason)

    def _create(self, name: str, tags: dict[str, str]) -> str:
        tags = {"mlflow.source.name": "lexboard", **tags}
        if self._parent:
            tags["mlflow.parentRunId"] = self._parent
        return str(self._client.create_run(self._experiment, tags=tags, run_name=name).info.run_id)

    def _log_success(self, success: Success) -> None:
        from datasets import Dataset
        from mlflow.data.huggingface_dataset import from_huggingface
        from mlflow.entities import DatasetInput, InputTag, Metric, Param

        run, client = success.run, self._client
        record, gold = run.record, run.gold
        row = digest(gold.digest, record.label, record.is_submitted)
        query = f"tags.row = '{row}' and tags.latest = 'true'"
        for earlier in client.search_runs([self._experiment], query):
            client.set_tag(earlier.info.run_id, "latest", "false")
        run_id = self._create(
            f"{record.label} {gold.lang}",
            {
                "mlflow.note.content": record.description,
                "system": record.system,
                "lang": gold.lang,
                "hardware": record.hardware,
                "signature": record.signature,
                "row": row,
                "latest": "true",
                "run_folder": _folder_tag(run),
            },
        )
        now = int(time.time() * 1000)
        client.log_batch(
            run_id,
            metrics=[Metric(key, value, now, 0) for key, value in _metrics(success).items()],
            params=[Param(key, str(value)) for key, value in _parameters(run).items()],
        )
        rows = [
            {"sentence": e.sentence, "target": e.target, "substitutes": e.answers}
            for e in gold.examples
        ]
        source = from_huggingface(Dataset.from_list(rows), name=gold.name, digest=gold.digest)
        context = InputTag("mlflow.data.context", "evaluation")
        client.log_inputs(run_id, [DatasetInput(source._to_mlflow_entity(), [context])])
        client.log_artifact(run_id, run.predictions_path)
        client.log_table(run_id, _table(run), "predictions.json")
        client.set_terminated(run_id)


def _folder_tag(run: StoredRun) -> str:
    return "/".join(run.folder.parts[-3:])


def _metrics(success: Success) -> dict[str, float]:
    record = success.run.record
    metrics = {metric_key(name): value for name, value in success.metrics.items()}
    metrics |= record.counts
    if record.seconds is not None:
        metrics |= {"seconds": record.seconds, "seconds_loading": record.loading_seconds}
    return metrics | {f"seconds_{stage}": value for stage, value in record.stage_seconds.items()}


def _parameters(run: StoredRun) -> dict[str, object]:
    record, gold = run.record, run.gold
    fixed: dict[str, object] = {
        "system": record.system,
        "dataset": gold.dataset,
        "lang": gold.lang,
        "split": gold.split,
        "instances": len(gold.examples),
        "hardware": record.hardware,
        "seen_in_training": record.seen_instances,
        **record.execution,
        **{f"{name}_revision": revision for name, revision in record.revisions.items()},
    }
    return fixed | {f"setting_{k}" if k in fixed else k: v for k, v in record.settings.items()}


def _table(run: StoredRun) -> dict[str, list[object]]:
    examples, golds = run.gold.examples, run.gold.votes
    return {
        "sentence": [example.sentence for example in examples],
        "target": [example.target for example in examples],
        "candidates": [", ".join(words) for words in run.words],
        "first_is_gold": [bool(w) and w[0] in g for w, g in zip(run.words, golds, strict=True)],
        "gold": [", ".join(f"{word} ({n})" for word, n in gold.most_common()) for gold in golds],
    }
