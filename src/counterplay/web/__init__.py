"""The live page and the offline report. They drive the real solvers, and hold no solving logic."""
