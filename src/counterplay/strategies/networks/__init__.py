"""A game as a network sees it: tensors, and policies that take arrays."""
