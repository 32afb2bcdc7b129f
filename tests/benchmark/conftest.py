from unittest.mock import MagicMock

import pytest

from lexboard.benchmark import RunOptions, harness, run_systems


@pytest.fixture
def outcomes(tmp_path, monkeypatch):
    """Runs and stores systems without MLflow or the site, which take most of a small run's time."""
    tracker = MagicMock()
    tracker.return_value.__enter__.return_value.failure = None
    monkeypatch.setattr(harness, "Tracker", tracker)

    def run(systems, reporter=None, **options):
        options = {"dataset": "sample", "out": tmp_path / "results"} | options
        return list(run_systems(RunOptions(systems=systems, **options), reporter))

    return run
