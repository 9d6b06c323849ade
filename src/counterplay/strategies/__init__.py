"""Strategies as users hold them, and the ways to make one."""
