"""Solving to the next deal, with a function that says what hands are worth there."""
