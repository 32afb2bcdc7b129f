"""From stored results to a static site and exports. Nothing here loads a model."""

from lexboard.leaderboard.pipeline import RunReport, run
from lexboard.leaderboard.site import render

__all__ = ["RunReport", "render", "run"]
