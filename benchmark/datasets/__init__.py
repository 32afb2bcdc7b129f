"""From a file, a table or a registered name to instances with their answers."""

from lexboard.benchmark.datasets.catalogue import DATASETS
from lexboard.benchmark.datasets.examples import Example
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.datasets.loading import (
    development_split,
    load_dataset,
    load_for_fitting,
    load_gold,
    load_golds,
)
from lexboard.benchmark.datasets.reading import Source
from lexboard.benchmark.datasets.registry import register_dataset

__all__ = [
    "DATASETS",
    "Example",
    "Gold",
    "Source",
    "development_split",
    "load_dataset",
    "load_for_fitting",
    "load_gold",
    "load_golds",
    "register_dataset",
]
