"""Bots of heads-up hold'em, and the matches and best responses that judge them."""
