"""What researchers ask of a game or a strategy: evaluate, explain, compare and export."""
