"""The results folder, and the runs that it stores."""
