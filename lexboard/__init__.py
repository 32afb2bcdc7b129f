"""A benchmark harness and leaderboard for lexical simplification."""
