"""Running a solver: limits, measurements, checkpoints, comparisons and explanations."""
