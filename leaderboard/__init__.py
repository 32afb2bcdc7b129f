"""From stored results to a static site and exports. Only `run` leads to loading a model."""

from lexboard.benchmark.submissions import Details
from lexboard.leaderboard.comparison import compare
from lexboard.leaderboard.pipeline import remove, run, submit
from lexboard.leaderboard.reproduction import reproduce
from lexboard.leaderboard.site import Site, render

__all__ = ["Details", "Site", "compare", "remove", "render", "reproduce", "run", "submit"]
