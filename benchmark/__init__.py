"""Datasets, metrics, the harness, stored results and MLflow.

Heavy libraries load only when a function needs them. The `evaluate.Metric` is in
`lexboard.benchmark.evaluate_metric`.
"""

import os

from lexboard.benchmark.datasets.catalogue import DATASETS, load_dataset, load_gold
from lexboard.benchmark.fetching import fetch
from lexboard.benchmark.harness import Reporter, run_systems
from lexboard.benchmark.metrics import compute_metrics
from lexboard.benchmark.planning import RunOptions
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.benchmark.results.outcomes import Failure, Success
from lexboard.benchmark.scoring import score_file
from lexboard.benchmark.tracking.tracker import sync
from lexboard.benchmark.tracking.ui import serve_ui

# These libraries report their use unless they are told not to before they are imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")

__all__ = [
    "DATASETS",
    "Failure",
    "Reporter",
    "ResultsFolder",
    "RunOptions",
    "Success",
    "compute_metrics",
    "fetch",
    "load_dataset",
    "load_gold",
    "run_systems",
    "score_file",
    "serve_ui",
    "sync",
]
