"""Comparisons between systems, as tables to print or save."""
