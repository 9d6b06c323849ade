"""What poker players do with a solution: study it, solve on from it, drill, review and play."""
