"""Logging to MLflow, and opening its interface."""
