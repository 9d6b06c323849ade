"""What a game and a strategy are, and the forms in which solvers see a game."""
