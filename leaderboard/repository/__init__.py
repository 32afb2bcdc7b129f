"""A leaderboard as a git repository: a configuration, and a folder of files for each team."""
