"""What MLflow is told about a stored run."""

import json
import re
import time
from collections.abc import Iterable
from typing import Any, TypeVar

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.folder import StoredRun
from lexboard.systems.engine.fingerprints import digest

_MAX_KEY = 200
_MAX_TAG = 5000
_SCHEMA = [
    {"type": "string", "name": "sentence", "required": True},
    {"type": "string", "name": "target", "required": True},
    {"type": "array", "items": {"type": "string"}, "name": "substitutes", "required": True},
]

Value = TypeVar("Value")


def mlflow_key(name: str) -> str:
    """MLflow refuses most punctuation in a key, so `ACC@1@Top1` is `ACC_1_Top1` there."""
    return re.sub(r"[^\w-]", "_", name)[:_MAX_KEY] or "_"


def run_name(run: StoredRun) -> str:
    """The row's name, its set of instances, and the marks that it has on the page."""
    record = run.record
    name = f"{record.label} on {run.gold.name}"
    name += f" ({'; '.join(record.marks)})" if record.marks else ""
    return f"Unranked: {name}" if record.seen_instances else name


def row_of(run: StoredRun) -> str:
    """Equal for the runs that take each other's place on a leaderboard."""
    return digest(run.gold.digest, run.record.label, run.record.is_submitted)


def tags(run: StoredRun) -> dict[str, str]:
    record = run.record
    every = {
        "mlflow.note.content": record.description,
        "system": record.system,
        "kind": record.kind,
        "set": run.gold.name,
        "lang": run.gold.lang,
        "marks": "; ".join(record.marks),
        "team" if record.is_submitted else "credit": record.credit,
        "link": record.link,
        "command": record.command,
        "hardware": record.hardware,
        "signature": record.signature,
        "created": record.created,
        "row": row_of(run),
        "run_folder": run.place,
    }
    return {name: text[:_MAX_TAG] for name, text in every.items() if text}


def log_content(client: Any, run_id: str, run: StoredRun) -> None:
    """Give an MLflow run its metrics, parameters, dataset and artifacts."""
    from mlflow.entities import DatasetInput, InputTag, Metric, Param

    now = int(time.time() * 1000)
    client.log_batch(
        run_id,
        metrics=[Metric(key, value, now, 0) for key, value in _keyed(_metrics(run)).items()],
        params=[Param(key, str(value)) for key, value in _keyed(_parameters(run)).items()],
    )
    context = InputTag("mlflow.data.context", "evaluation")
    client.log_inputs(run_id, [DatasetInput(_dataset(run.gold), [context])])
    client.log_artifact(run_id, run.predictions_path)
    client.log_table(run_id, _table(run), "predictions.json")


def _keyed(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """Each value under a key of its own, so that a system's count never replaces a score."""
    keyed: dict[str, Value] = {}
    for name, value in pairs:
        key = mlflow_key(name)
        while key in keyed:
            key += "_"
        keyed[key] = value
    return keyed


def _metrics(run: StoredRun) -> Iterable[tuple[str, float]]:
    record = run.record
    yield from run.gold.score(run.words).items()
    if record.seconds is not None:
        yield from {"seconds": record.seconds, "seconds_loading": record.loading_seconds}.items()
    if record.processor_seconds is not None:
        yield "processor_seconds", record.processor_seconds
    yield from ((f"seconds_{stage}", value) for stage, value in record.stage_seconds.items())
    yield from record.counts.items()


def _parameters(run: StoredRun) -> Iterable[tuple[str, object]]:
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
    yield from fixed.items()
    yield from ((f"setting_{k}" if k in fixed else k, v) for k, v in record.settings.items())


def _dataset(gold: Gold) -> Any:
    """MLflow's own description of a dataset would hold the user's name and the program's path."""
    from mlflow.entities import Dataset

    return Dataset(
        name=gold.name,
        digest=gold.digest,
        source_type="code",
        source=json.dumps({"tags": {"mlflow.source.name": "lexboard"}}),
        schema=json.dumps({"mlflow_colspec": _SCHEMA}),
        profile=json.dumps({"num_rows": len(gold.examples)}),
    )


def _table(run: StoredRun) -> dict[str, list[object]]:
    examples, golds = run.gold.examples, run.gold.votes
    return {
        "sentence": [example.sentence for example in examples],
        "target": [example.target for example in examples],
        "candidates": [", ".join(words) for words in run.words],
        "first_is_gold": [bool(w) and w[0] in g for w, g in zip(run.words, golds, strict=True)],
        "gold": [", ".join(f"{word} ({n})" for word, n in gold.most_common()) for gold in golds],
    }
