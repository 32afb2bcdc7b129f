"""The speed benchmark: `python -m lexboard.benchmark.speed`."""
