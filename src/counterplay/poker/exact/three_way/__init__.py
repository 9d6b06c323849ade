"""What the ends of a hand pay to three seats."""
