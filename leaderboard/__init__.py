"""From stored results to a static site and exports. Only `run` leads to loading a model."""

from lexboard.benchmark.results.submitted import Details
from lexboard.leaderboard.comparing.comparison import Comparison
from lexboard.leaderboard.comparing.experiment import experiment
from lexboard.leaderboard.comparing.stored import compare
from lexboard.leaderboard.pipeline import remove, run, submit
from lexboard.leaderboard.repository.building import build
from lexboard.leaderboard.repository.checking import check
from lexboard.leaderboard.repository.starting import init
from lexboard.leaderboard.site.of_results import Site, render
from lexboard.leaderboard.tables.reproduction import reproduce

__all__ = [
    "Comparison",
    "Details",
    "Site",
    "build",
    "check",
    "compare",
    "experiment",
    "init",
    "remove",
    "render",
    "reproduce",
    "run",
    "submit",
]
