"""A solution as a player reads it: ranges along a line, a position, and its figures."""
