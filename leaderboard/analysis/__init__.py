"""Where systems succeed and fail: slices of the instances, and kinds of misses."""
