"""The walk that carries all of one seat's hands, and its tree, deals and tables."""
