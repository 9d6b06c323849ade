"""Poker solved with a vector over hands, on all run-outs or on a draw of them."""
