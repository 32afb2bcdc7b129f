"""Systems side by side: `compare` for stored runs, and `experiment`, which runs them first."""
