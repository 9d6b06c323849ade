"""Grade the decisions of real hands."""
