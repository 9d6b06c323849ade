"""Correct the buckets' values at the flop by solves with real cards."""
