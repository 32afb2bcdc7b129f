"""What MLflow is told about a stored run."""

import time
from typing import Any

from lexboard.benchmark.results.folder import StoredRun
from lexboard.benchmark.results.outcomes import Success


def metric_key(name: str) -> str:
    """MLflow refuses `@`, so `ACC@1@Top1` is `ACC_1_Top1` there."""
    return name.replace("@", "_")


def log_content(client: Any, run_id: str, success: Success) -> None:
    """Give an MLflow run its metrics, parameters, dataset and artifacts."""
    from datasets import Dataset
    from mlflow.data.huggingface_dataset import from_huggingface
    from mlflow.entities import DatasetInput, InputTag, Metric, Param

    run, gold = success.run, success.run.gold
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
