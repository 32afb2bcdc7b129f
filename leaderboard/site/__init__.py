"""The static site: its data, its templates, and writing it."""
