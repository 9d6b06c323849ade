"""What the ends of a hand pay to two seats."""
