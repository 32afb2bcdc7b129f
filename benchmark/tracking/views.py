"""MLflow's table as a leaderboard: a saved view for each set of instances."""

import json
import time
from typing import Any

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import HEADLINE
from lexboard.benchmark.tracking.content import mlflow_key

_NAME_COLUMN = "attributes.`Run Name`"


def first_view(client: Any, experiment: str) -> str:
    """The id of the view whose set of instances got a run last, if there is any."""
    order = ["attributes.start_time DESC"]
    newest = client.search_runs([experiment], "tags.set != ''", max_results=1, order_by=order)
    inputs = [each for run in newest for each in run.inputs.dataset_inputs]
    return _view_id(inputs[0].dataset.digest) if inputs else ""


def _view_id(digest: str) -> str:
    return f"set-{digest}"


def save_view(client: Any, experiment: str, gold: Gold) -> None:
    """Put the latest run of each system on this set, best first, in MLflow's Views menu."""
    metrics = [f"metrics.`{mlflow_key(name)}`" for name in (*gold.usable(HEADLINE), "seconds")]
    state = {
        "searchFilter": "tags.latest = 'true'",
        "datasetsFilter": [{"name": gold.name, "digest": gold.digest, "context": "evaluation"}],
        "orderByKey": metrics[0],
        "orderByAsc": False,
        "selectedColumns": metrics,
        "columnOrder": [_NAME_COLUMN, *metrics],
        "columnWidths": {_NAME_COLUMN: 400} | dict.fromkeys(metrics, 110),
    }
    view = {"name": gold.name, "createdAt": int(time.time() * 1000), "state": json.dumps(state)}
    client.set_experiment_tag(
        experiment, f"mlflow.sharedViewState.{_view_id(gold.digest)}", json.dumps(view)
    )
