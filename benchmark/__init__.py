"""Datasets, metrics, the harness, stored results and MLflow.

Heavy libraries load only when a function needs them. The `evaluate.Metric` is in
`lexboard.benchmark.evaluate_metric`.
"""

from lexboard.benchmark.datasets import DATASETS, load_dataset, load_gold, register_dataset
from lexboard.benchmark.fetching import fetch
from lexboard.benchmark.harness import Reporter, run_systems
from lexboard.benchmark.metrics import compute_metrics
from lexboard.benchmark.options import RunOptions
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.benchmark.results.outcomes import Failure, Success
from lexboard.benchmark.scoring import score_file
from lexboard.benchmark.tracking.tracker import sync
from lexboard.benchmark.tracking.ui import serve_ui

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
    "register_dataset",
    "run_systems",
    "score_file",
    "serve_ui",
    "sync",
]
