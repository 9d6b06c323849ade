"""Hand histories. Each format gives a `HandRecord`, which is replayed into a `PlayedHand`."""
